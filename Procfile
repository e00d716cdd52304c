release: bellwether migrate
web: bellwether gateway
worker: bellwether worker
