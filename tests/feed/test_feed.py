import asyncio
import threading
from itertools import islice

from tests.support.files import turn_writing


def test_a_capture_announces_50_artifacts_and_counts_the_rest(quest):
    turn_writing(quest, {f"{number}.md": "x" for number in range(120)})

    events = [event.to_json() for event in quest.events()]
    assert [e["type"] for e in events] == ["turn_started", *["artifact"] * 50, "turn_ended"]
    assert [e["seq"] for e in events] == list(range(1, 53))
    assert (events[-1]["omitted"], events[-1]["outcome"]) == (70, "success")
    assert (events[1]["artifact_type"], events[1]["version"]) == ("markdown", 1)
    assert len(quest.artifacts()) == 120


def test_every_follower_gets_every_event_after_its_rows(quest):
    heard = {}

    def follow(name):
        heard[name] = [(e.seq, len(quest.artifacts())) for e in islice(quest.follow(after=1), 2)]

    followers = [threading.Thread(target=follow, args=[name]) for name in "ab"]
    for follower in followers:
        follower.start()
    turn_writing(quest, {"a.md": "a"})
    for follower in followers:
        follower.join()

    assert heard == {name: [(2, 1), (3, 1)] for name in "ab"}


def test_an_async_follower_that_times_out_misses_nothing(quest):
    async def main():
        follower = quest.follow()
        waiting = asyncio.ensure_future(anext(follower))
        await asyncio.sleep(0.05)
        waiting.cancel()
        turn_writing(quest, {"a.md": "a"})
        return [(await anext(follower)).seq for _ in range(3)]

    assert asyncio.run(main()) == [1, 2, 3]
