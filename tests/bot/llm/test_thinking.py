from hypothesis import given
from hypothesis import strategies as st

from bot.llm.thinking import ThinkingFilter

words = st.text("ab <>/\n", max_size=12)


@given(words, words, words, st.integers(1, 9))
def test_reasoning_is_never_shown_wherever_the_chunks_are_cut(before, draft, after, size):
    text, thinking = f"{before}<think>SECRET{draft}</think>{after}", ThinkingFilter()
    shown = "".join(thinking.feed(text[at : at + size])[0] for at in range(0, len(text), size))
    assert shown + thinking.rest() == before + after


def test_reasoning_whose_opening_tag_was_in_the_prompt_is_taken_back():
    thinking = ThinkingFilter()
    thinking.feed("Let me see. ")
    assert thinking.feed("Right.</think>Hello") == ("Hello", True)
