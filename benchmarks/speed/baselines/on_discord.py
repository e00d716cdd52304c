"""discord.py, streaming by editing its reply."""

import os
import re

import discord
from pacing import paced
from yarl import URL


async def serve(answer, lookups):
    discord.http.Route.BASE = os.environ["DISCORD_API_URL"]
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = URL(os.environ["DISCORD_GATEWAY_URL"])
    discord.utils.setup_logging()
    client = discord.Client(intents=discord.Intents.default(), guild_ready_timeout=0.1)
    tree = discord.app_commands.CommandTree(client)

    @client.event
    async def setup_hook():
        await tree.sync()

    @client.event
    async def on_message(message):
        if message.author.bot or (message.guild and client.user not in message.mentions):
            return
        reply, shown = None, ""
        async for text, _ in paced(
            answer(str(message.channel.id), re.sub(r"<@\d+>\s*", "", message.content))
        ):
            if text:
                shown += text
                reply = await (reply.edit(content=shown) if reply else message.reply(shown))

    @tree.command(description="The latest quote")
    async def stock(interaction: discord.Interaction, symbol: str):
        await interaction.response.defer()
        await interaction.edit_original_response(content=await lookups.quote_line(symbol))

    async with client:
        await client.start(os.environ["DISCORD_TOKEN"])
