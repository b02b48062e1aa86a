"""What the decoder is taught: labelled records, their variants, and a teacher's probabilities."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tsignal_plugin.labels import AMINO_ACIDS, LABELS, PEPTIDES, Organism
from tsignal_plugin.model.decoder import BOS
from tsignal_plugin.reading.labelled import TOPOLOGY_LETTERS, Record
from tsignal_plugin.training.data import Unlabelled, lot
from tsignal_plugin.training.enrich import is_easy
from tsignal_plugin.training.recipe import Recipe

ANY_MATURE = len(LABELS)  # a ninth target: a teacher says where the cut is, not what follows


class Example(NamedTuple):
    sequence: str
    organism: Organism
    previous: NDArray[np.int64]  # step: the label that the decoder is given
    targets: NDArray[np.float32]  # step, label: the weight of its log probability in the loss
    signal_length: int


def from_record(record: Record, recipe: Recipe, weight: float = 1) -> Example:
    labels = [
        len(PEPTIDES) + TOPOLOGY_LETTERS.index(letter)
        if letter in TOPOLOGY_LETTERS
        else LABELS.index(record.kind)
        for letter in record.labels
    ]
    targets = weight * np.eye(ANY_MATURE + 1, dtype=np.float32)[labels]
    targets[record.signal_length + 1 :] *= recipe.mature_weight
    # Whether a protein starts inside or outside matters far less than that it has no peptide.
    first_mature = targets[record.signal_length]
    first_mature *= recipe.mature_weight
    first_mature[ANY_MATURE] = weight * (1 - recipe.mature_weight)
    previous = np.array([BOS, *labels[:-1]])
    return Example(record.sequence, record.organism, previous, targets, record.signal_length)


def from_teacher(
    protein: Unlabelled, kinds: NDArray[np.float32], sites: NDArray[np.float32]
) -> Example:
    """Targets whose loss is the cross-entropy with the teacher's type and site together."""
    length, peptide = len(protein.sequence), int(kinds[1:].argmax())
    ends = sites[: length - 1] * kinds[1 + peptide]
    targets = np.zeros((length, ANY_MATURE + 1), np.float32)
    targets[0, : len(PEPTIDES)], targets[0, ANY_MATURE] = kinds[1:], kinds[0]
    targets[1:, ANY_MATURE] = ends
    targets[1:, peptide] = (ends.sum() - ends.cumsum()).clip(0)
    previous = np.array([BOS] + [peptide] * (length - 1))
    signal_length = int(ends.argmax()) + 1 if kinds[0] < 0.5 else 0
    return Example(protein.sequence, protein.organism, previous, targets, signal_length)


def vary(record: Record, random: Random) -> Record:
    """The record as a gene caller might deliver it: a fragment, cut short, or without its Met."""
    length, site = len(record.sequence), record.signal_length
    start, end = 0, length
    choice = random.random()
    if choice < 0.5 and site + 30 <= length:
        start = random.randint(site + 5, max(site + 5, length - 35))
        record = record._replace(kind="OTHER")
    elif choice < 0.7 and site > 1:
        start = 1
    elif max(site + 2, 12) < length:
        end = random.randint(max(site + 2, 12), min(max(site + 15, 45), length))
    return record._replace(sequence=record.sequence[start:end], labels=record.labels[start:end])


def mutate(example: Example, rate: float, random: Random) -> Example:
    """Mask residues anywhere, and replace some far enough past the cut not to move it."""
    residues = list(example.sequence)
    for position in range(1, len(residues)):
        if random.random() < rate:
            if example.signal_length and position > example.signal_length + 5:
                residues[position] = random.choice(AMINO_ACIDS)
            elif random.random() < 0.3 and abs(position - example.signal_length) > 3:
                residues[position] = "X"
    return example._replace(sequence="".join(residues))


def crop(batch: list[Example], length: int) -> list[Example]:
    length = max(length, 8 + max(example.signal_length for example in batch))
    return [
        e._replace(
            sequence=e.sequence[:length], previous=e.previous[:length], targets=e.targets[:length]
        )
        for e in batch
    ]


def in_pool(record: Record, recipe: Recipe) -> bool:
    return lot(record.sequence, "easy") < recipe.easy_pool or not is_easy(record)


class Curriculum:
    """The batches of each epoch. They depend only on the seed and the epoch's number."""

    def __init__(
        self, records: Sequence[Record], taught: Sequence[Example], recipe: Recipe
    ) -> None:
        self.recipe, self.taught = recipe, list(taught)
        records = [record for record in records if in_pool(record, recipe)]
        self.easy = [record for record in records if is_easy(record)]
        self.hard = [record for record in records if not is_easy(record)]
        self.rare = [
            record
            for record in self.hard
            if record.kind in ("TATLIPO", "PILIN")
            or (record.organism == "archaea" and record.signal_length)
        ]
        # A frozen encoder sees each sequence once, so its variants are the same in every epoch.
        self.fixed_variants = [
            vary(record, Random(record.sequence))
            for record in self.hard
            if lot(record.sequence, "variant") < recipe.variants
        ]

    def sequences(self) -> list[str]:
        """All that a frozen encoder will be asked for."""
        return [
            x.sequence
            for part in (self.easy, self.hard, self.fixed_variants, self.taught)
            for x in part
        ]

    def batches(self, epoch: int) -> list[list[Example]]:
        recipe = self.recipe
        random = Random(f"{recipe.seed} {epoch}")
        variants = self.fixed_variants
        if not recipe.frozen:
            variants = [vary(record, random) for record in random.sample(self.hard, len(variants))]
        shown = self.hard + self.rare * (recipe.rare_repeats - 1) + variants
        examples = [from_record(record, recipe) for record in shown]
        easy = random.sample(self.easy, min(recipe.easy_per_epoch, len(self.easy)))
        examples += [from_record(record, recipe, recipe.easy_weight) for record in easy]
        if self.taught:
            first = epoch * recipe.taught_per_epoch
            count = min(recipe.taught_per_epoch, len(self.taught))
            examples += [self.taught[(first + i) % len(self.taught)] for i in range(count)]
        examples = [
            example._replace(organism="unknown") if random.random() < recipe.unknown else example
            for example in examples
        ]
        random.shuffle(examples)
        size = recipe.batch_size
        batches = [examples[start : start + size] for start in range(0, len(examples), size)]
        if recipe.frozen:
            return batches
        return [
            [mutate(e, recipe.mutation, random) for e in crop(batch, random.randint(*recipe.crop))]
            for batch in batches
        ]
