from alembic import context

# Alembic runs this file, and the bot hands it a connection that is already in a transaction.
context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
