"""Charts as private files that an image block can show."""

from collections.abc import Sequence

from adapters import picture
from adapters.messages import Card
from adapters.slack.api import sorted_errors
from adapters.slack.channel import Channel


async def upload_charts(channel: Channel, cards: Sequence[Card]) -> dict[int, str]:
    """File ids, by the position of each card that has a chart."""
    client, files = await channel.client(), {}
    for index, card in enumerate(cards):
        if card.chart:
            png = await picture.draw(card.chart)
            with sorted_errors():
                uploaded = await client.files_upload_v2(file=png, filename="chart.png")
            files[index] = uploaded["files"][0]["id"]
    return files
