import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.slack.events import from_click, from_command, from_message, plain
from tests.world.service import shared_json

COMMAND = {"command": "/bw-stock", "text": " AAPL ", "team_id": "T1", "channel_id": "C1", "user_id": "U1"}


def said(text, envelope=None, **event):
    event = {"type": "message", "user": "U1", "channel": "C1", "ts": "2.0", "text": text} | event
    return from_message({"team_id": "T1", "event": event} | (envelope or {}), "UBOT")


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("<@UBOT> /stock <http://BRK.B|BRK.B>", "/stock BRK.B"),
        ("<@UBOT|bellwether>: <http://ry.to|RY.TO>?", "RY.TO?"),
        ("hey <@UBOT>, S&amp;P &gt; 5000 &amp;lt;", "hey S&P > 5000 &lt;"),
        ("price of AAPL <@UBOT>", "price of AAPL"),
        ("<@UBOT> see <https://a.example/?a=1&amp;b=2|this>", "see this (https://a.example/?a=1&b=2)"),
        ("<@UBOT> ask <@U2|bob> in <#C2|general> <!here>", "ask @bob in #general @here"),
        ("<@UBOT>", ""),
    ],
)
def test_a_mention_reads_as_it_was_typed(sent, typed):
    assert said(sent).text == typed


@given(st.text("<>&;|@ltgamp é\n"))
def test_slacks_escaping_is_undone(text):
    assert plain(html.escape(text, quote=False)) == text.strip()


@pytest.mark.parametrize(
    "event",
    [{"edited": {"ts": "3.0"}}, {"subtype": "message_changed"}, {"bot_id": "B2"}, {"user": "UBOT"}],
)
def test_edits_and_bots_start_no_turn(event):
    assert said("<@UBOT> hi", **event) is None


def test_a_thread_reply_is_passed_on_unless_it_is_for_someone_else():
    assert said("and MSFT?", thread_ts="1.0").addressed is False
    assert said("<@U2> and you?", thread_ts="1.0") is None
    assert said("<@U2> <@UBOT> and MSFT?", thread_ts="1.0").addressed


def test_a_thread_is_one_lane_and_so_is_a_whole_dm():
    assert said("<@UBOT> hi", ts="1.0").lane == said("more", thread_ts="1.0").lane != said("<@UBOT> hi").lane
    in_dm = [said("hi", channel="D1"), said("hi", channel="D1", thread_ts="1.0")]
    assert {each.lane for each in in_dm} == {from_command(COMMAND | {"channel_id": "D1"}, "").lane}


def test_a_command_loses_its_prefix_and_has_a_lane_for_its_person():
    assert from_command(COMMAND, "bw-").text == "/stock AAPL"
    assert from_command(COMMAND, "bw-").lane != from_command(COMMAND | {"user_id": "U2"}, "bw-").lane


def test_a_guest_in_a_shared_channel_is_filed_under_the_workspace_that_installed_the_bot():
    envelope = {"team_id": "TGUEST", "authorizations": [{"team_id": "T1"}]}

    incoming = said("<@UBOT> hi", envelope, team="TGUEST")

    assert (incoming.workspace, incoming.key) == ("T1", said("<@UBOT> hi").key)
    assert incoming.route == {"user_team": "TGUEST"}


def test_recorded_payloads_are_understood():
    thread = shared_json("specs/slack/recorded/mention_and_followup.json")
    mention, follow_up = (from_message(thread[name], thread["botUserId"]) for name in ("mention", "followUp"))
    dm = from_message(shared_json("specs/slack/recorded/dm.json")["directDM"], "UBOT")
    command = from_command(shared_json("specs/slack/recorded/slash_command.json")["slashCommandWithArgs"], "")
    click = shared_json("specs/slack/recorded/block_actions.json")["action"]
    click["actions"][0]["value"] = "/chart AAPL"

    assert (mention.text, mention.workspace, follow_up.thread) == ("Hey", "T00FAKE00AA", mention.message_id)
    assert (dm.text, dm.direct) == ("hello hello", True)
    assert command.text == "/test-feedback some arguments here"
    assert from_click(click).thread == click["container"]["thread_ts"]
