"""Have a trained model label unlabelled proteins."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from tsignal_plugin.labels import KINDS, ORGANISMS, WINDOW
from tsignal_plugin.model.interface import Model, Scores
from tsignal_plugin.model.network import TSignal
from tsignal_plugin.training.data import Unlabelled
from tsignal_plugin.training.features import FeatureCache


def use_feature_cache(model: Model, heads: Iterable[str], cache: Path) -> None:
    """Make a prepared model read frozen states from the cache, which every fold shares."""
    if isinstance(model, TSignal):
        heads = list(heads)
        for index, network in enumerate(model.networks):
            if network.config.base:
                model.fast[index] = features = FeatureCache(network.encoder, cache)
                features.add(heads)


def label(model: Model, proteins: Sequence[Unlabelled], threshold: float) -> Scores:
    """A row per protein, with sites for those that reach `threshold`."""
    scores = Scores(*(np.zeros((len(proteins), n), np.float32) for n in (len(KINDS), WINDOW)))
    with tqdm(desc="labelling", total=len(proteins), disable=None) as bar:
        for organism in ORGANISMS:
            rows: dict[str, list[int]] = {}
            for row, protein in enumerate(proteins):
                if protein.organism == organism:
                    rows.setdefault(protein.sequence, []).append(row)
            for batch in model.batches(rows):
                for head, kinds, sites in zip(
                    batch, *model.score(batch, organism, threshold), strict=True
                ):
                    scores.kinds[rows[head]], scores.sites[rows[head]] = kinds, sites
                bar.update(len(batch))
    return scores
