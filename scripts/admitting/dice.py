"""The random choices that all generators make."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

from oracle.api import Json

Item = TypeVar("Item")


class Dice(Random):
    def chance(self, share: float) -> bool:
        return self.random() < share

    def some(self, items: Sequence[Item], least: int, most: int) -> list[Item]:
        return self.sample(items, self.randint(least, min(most, len(items))))

    def sparse(self, share: float, **choices: Sequence[Json]) -> dict[str, Json]:
        """A map that has each key by this chance, with one of the key's values."""
        return {key: self.choice(values) for key, values in choices.items() if self.chance(share)}

    def name(self, prefix: str) -> str:
        """One that nothing else in the cluster has."""
        return f"{prefix}{self.getrandbits(32):08x}"

    def mode(self) -> str:
        return self.choice(["client-side", "server-side"])

    def nudged(self, text: str) -> str:
        """The text with one slip of the hand."""
        at = self.randint(0, len(text))
        before, after, stray = text[:at], text[at:], self.choice("0019afgzTZ-.:/+ _=@é")
        slips = [stray + after, stray + after[1:], after[1:], after[:1] + after, after.upper(), ""]
        return before + self.choice(slips)
