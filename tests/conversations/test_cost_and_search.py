"""What turns cost, and where something was said."""

import json
from datetime import timedelta

import pytest

from tests.support import fake_secrets
from tests.support.files import turn_writing
from tests.support.mcp_client import as_agent
from tests.support.transcripts import MODEL
from turnkeep import InvalidInput, Ledger

USAGE = {"input_tokens": 1000, "cache_read_tokens": 10_000, "output_tokens": 100}


def places(hits):
    return [(hit.kind, hit.turn_index) for hit in hits]


def test_a_total_says_what_it_leaves_out(quest, turnkeep, home):
    for model in (MODEL, "our-own.2", None):
        quest.reconcile(model=model, usage=model and USAGE, metadata={"agent": "mine"})
    (row,) = turnkeep.json("cost", "--by", "agent")
    assert row == {
        "key": "mine",
        "turns": 3,
        "input_tokens": 2000,
        "cache_read_tokens": 20_000,
        "cache_write_tokens": None,
        "output_tokens": 200,
        "cost_usd": 0.0075,
        "turns_without_tokens": 1,
        "unpriced_models": ["our-own.2"],
    }
    shown = turnkeep.text("cost")
    for part in ("$0.0075+", "list prices", "leaves out our-own.2", "leaves out 1 turn"):
        assert part in shown
    assert [turn.usage and turn.usage.cost_usd for turn in quest.turns()] == [None, None, 0.0075]

    (home / "turnkeep.toml").write_text(
        '[prices."our-own.2"]\ninput = 1\noutput = 10\ncache_read = 0.1\n'
    )
    assert turnkeep.json("show", 2)["usage"]["cost_usd"] == 0.003
    assert [(row["key"], row["cost_usd"]) for row in turnkeep.json("cost", "--by", "model")] == [
        *((MODEL, 0.0075), ("our-own.2", 0.003), (None, None))
    ]
    (home / "turnkeep.toml").write_text("[prices.our-own.2]\ninput = 1\noutput = 10\n")
    assert "A name with a dot needs quotes" in turnkeep("cost", code=2).stderr


def test_each_request_is_priced_by_its_own_size(embedded, turn, file):
    """Two requests of 150,000 tokens must not reach the rate for a context over 200,000."""
    with turn("Go", reply=None):
        for number in range(2):
            usage = {"input_tokens": 150_000, "cache_creation_input_tokens": 1000}
            usage["cache_creation"] = {"ephemeral_1h_input_tokens": 1000}
            file.append(
                file.line(
                    "assistant",
                    message={"id": number + 1, "model": MODEL, "usage": usage, "content": "Done"},
                )
            )
    assert embedded.get_turn(1).usage.cost_usd == pytest.approx(2 * (0.15 * 3 + 0.001 * 6))


def test_sync_prices_a_model_that_has_become_known(embedded, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr("turnkeep.turns.pricing.list_price", lambda request, at: None)
        assert embedded.reconcile(model=MODEL, usage=USAGE).usage.cost_usd is None
    embedded.sync()
    assert embedded.get_turn(1).usage.cost_usd == 0.0075


def test_cost_and_search_cover_one_quest_or_all(ledger, quest, tmp_path, turnkeep):
    (tmp_path / "other").mkdir()
    for each in (quest, ledger.quest(tmp_path / "other")):
        each.reconcile(prompt="Peel the tangerine", model=MODEL, usage=USAGE)
    assert [hit.quest for hit in quest.search("tangerine")] == ["work"]
    assert [
        hit["quest"] for hit in turnkeep.json("search", "tangerine", "--all", cwd=tmp_path)
    ] == ["other", "work"]
    assert [row.key for row in ledger.cost(by="quest", since="1h")] == ["other", "work"]
    assert [row.turns for row in quest.cost()] == [1]
    assert ledger.cost(until=timedelta(hours=1)) == []


def test_search_finds_each_kind_with_a_snippet(quest, turnkeep):
    turn_writing(
        quest, {"src/retry_policy.py": "x", "src/other.py": "y"}, prompt="Add a retry policy"
    )
    long = "filler " * 500 + "Ünïcode ﬁnally: RETRYING with a Policy of 3" + " more" * 500
    quest.reconcile(
        message="No retry: the policy forbids it",
        transcript=[{"role": "tool", "name": "t", "text": long}],
    )
    quest.record(
        {"kind": "note", "id": "n1", "summary": "Seen", "body": "Our retry policy is weak"}
    )

    hits = quest.search("policy RETRY")
    assert places(hits) == [
        ("record", None),
        ("reply", 2),
        ("transcript", 2),
        ("prompt", 1),
        ("file", 1),
    ]
    assert (hits[0].record_id, hits[0].snippet) == ("n1", "Our retry policy is weak")
    assert "RETRYING with a Policy" in hits[2].snippet
    assert len(hits[2].snippet) < 210
    assert hits[4].snippet == "src/retry_policy.py"
    assert places(quest.search("unicode finally")) == [("transcript", 2)]
    assert quest.search("other policy") == []
    assert len(quest.search("policy", limit=2)) == 2
    assert "These are the newest 1" in turnkeep("search", "retry", "policy", "--limit", 1).stderr


@pytest.mark.parametrize(
    "text", ['"a" OR b*', "a & !b:*", "NEAR(a b) \\ '; --", "a\0\ud800 b", "(a"]
)
def test_a_search_is_never_query_syntax(quest, text):
    quest.reconcile(prompt="a b or near")
    quest.reconcile(prompt="c")
    assert places(quest.search(text)) == [("prompt", 1)]
    with pytest.raises(InvalidInput, match="needs 1 to 32 words"):
        quest.search("?!")


def test_the_index_follows_a_turn_that_changes(quest):
    with quest.turn("Peel") as turn:
        assert places(quest.search("peel")) == [("prompt", 1)]
        turn.set_outcome("success", message="Peeled")
    assert places(quest.search("peel")) == [("prompt", 1), ("reply", 1)]


def test_text_that_was_stored_unmasked_is_masked_in_the_index(embedded, root):
    token = fake_secrets.github()
    with Ledger(redact=False) as ledger:
        ledger.quest(root).reconcile(prompt=f"Push with {token}")
    embedded.record({"kind": "note", "summary": f"Push with {token}"})
    assert [token in hit.snippet for hit in embedded.search("push")] == [False, False]
    assert places(embedded.search(token)) == [("record", None)]


def test_an_agent_gets_bounded_answers_and_only_the_records_of_other_quests(
    embedded, root, tmp_path, monkeypatch
):
    turn_writing(embedded, {"long.txt": "a line of text\n" * 5000}, prompt="Write")
    embedded.reconcile(transcript=[{"role": "assistant", "text": "tangerine " * 9000}] * 30)
    (tmp_path / "other").mkdir()
    with Ledger() as ledger:
        other = ledger.quest(tmp_path / "other")
        other.reconcile(prompt="A private tangerine")
        other.record({"kind": "note", "summary": "A shared tangerine"})

    async def alone(agent):
        assert "Only your own quest" in await agent.refusal(
            "search", query="tangerine", quest="other"
        )
        for tool, arguments, total in (
            ("blame", {"path": "long.txt"}, 5000),
            ("read_transcript", {"turn": 2}, 30),
        ):
            page = await agent.call(tool, **arguments)
            assert (page["total"], len(json.dumps(page)) < 17_000) == (total, True)
            assert (await agent.call(tool, offset=page["next_offset"], **arguments))["items"]

    async def sharing(agent):
        found = await agent.call("search", query="tangerine", quest="other")
        assert [hit["kind"] for hit in found["items"]] == ["record"]
        assert "only on your own" in await agent.refusal("read_transcript", turn=1, quest="other")

    as_agent(root, alone)
    monkeypatch.setenv("TURNKEEP_READ_VISIBILITY_MODE", "shared_across_quests")
    as_agent(root, sharing)
