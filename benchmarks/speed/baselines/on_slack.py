"""slack-bolt in Socket Mode, with Slack's own streaming."""

import os
import re

from pacing import paced
from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient


async def serve(answer, lookups):
    client = AsyncWebClient(os.environ["SLACK_BOT_TOKEN"], os.environ["SLACK_API_URL"], session=lookups.http)
    app = AsyncApp(client=client)

    @app.event("app_mention")
    async def reply(event, say_stream):
        conversation = f"{event['channel']}:{event.get('thread_ts', event['ts'])}"
        stream = await say_stream(buffer_size=1)
        async for text, last in paced(answer(conversation, re.sub(r"<@\w+>\s*", "", event["text"]))):
            await (stream.stop if last else stream.append)(markdown_text=text)

    @app.event("message")
    async def direct_message(event, say_stream):
        if event["channel_type"] == "im":
            await reply(event, say_stream)

    @app.command("/stock")
    async def stock(ack, command, respond):
        await ack()
        await respond(await lookups.quote_line(command["text"]), response_type="in_channel")

    await AsyncSocketModeHandler(app, os.environ["SLACK_APP_TOKEN"]).start_async()
