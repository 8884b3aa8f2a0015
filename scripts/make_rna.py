"""Rebuild hgep/data/rna.csv: sites of 16S rRNA followed from the root of a tree to a leaf.

apt-get install microbiomeutil-data && pip install biopython phylo-treetime
python scripts/make_rna.py [folder with rRNA16S.gold*.fasta]
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from Bio import SeqIO
from Bio.Align import MultipleSeqAlignment
from Bio.Phylo.TreeConstruction import DistanceCalculator, DistanceTreeConstructor
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from treetime import TreeAnc

SPECIES, SITES = 30, 1000
OUT = Path(__file__).parent.parent / "hgep" / "data"


def source_folder() -> Path:
    "The folder named on the command line, or else Debian's."
    return Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share/microbiomeutil-data/RESOURCES")


def choose_species(folder: Path) -> pd.DataFrame:
    "Bacteria taken from each phylum in turn, the most complete sequence of a new genus first."
    phyla = defaultdict(list)
    for record in SeqIO.parse(folder / "rRNA16S.gold.fasta", "fasta"):
        domain, phylum, *_, genus = record.description.split("\t")[-1].split("; ")
        if domain == "Bacteria" and set(record.seq.upper()) <= set("ACGT"):
            phyla[phylum].append((record.id, phylum, genus, len(record)))
    found = pd.DataFrame(
        [row for rows in phyla.values() for row in rows],
        columns=["id", "phylum", "genus", "length"],
    )
    found = found.sort_values(["length", "id"], ascending=False).drop_duplicates("genus")
    found["turn"] = found.groupby("phylum").cumcount()
    found["genera"] = -found.groupby("phylum")["id"].transform("size")
    return found.sort_values(["turn", "genera", "phylum"]).head(SPECIES)


def gap_free_alignment(folder: Path, ids: list[str]) -> tuple[MultipleSeqAlignment, np.ndarray]:
    "The alignment's columns in which every chosen species has a letter, and their positions."
    aligned = SeqIO.index(str(folder / "rRNA16S.gold.NAST_ALIGNED.fasta"), "fasta")
    letters = np.array([list(aligned[name].seq.upper()) for name in ids])
    columns = np.flatnonzero(np.isin(letters, list("ACGT")).all(axis=0))
    rows = zip(ids, letters[:, columns], strict=True)
    return MultipleSeqAlignment(SeqRecord(Seq("".join(r)), id=name) for name, r in rows), columns


def reconstruct(alignment: MultipleSeqAlignment) -> TreeAnc:
    "A neighbour-joining tree rooted at its midpoint, with fitted branch lengths and ancestors."
    tree = DistanceTreeConstructor().nj(DistanceCalculator("identity").get_distance(alignment))
    tree.root_at_midpoint()
    ancestry = TreeAnc(tree=tree, aln=alignment, gtr="JC69", alphabet="nuc_nogap", verbose=0)
    ancestry.optimize_tree(branch_length_mode="marginal", infer_gtr=True, prune_short=False)
    ancestry.infer_ancestral_sequences(marginal=True)
    return ancestry


def follow_sites(ancestry: TreeAnc, columns: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    "For each of some sites, the letters from the root to a leaf drawn at random."
    tree, rows = ancestry.tree, []
    letters = {node: ancestry.sequence(node).replace("T", "U") for node in tree.find_clades()}
    leaves = tree.get_terminals()
    for site in np.sort(rng.choice(len(columns), SITES, replace=False)):
        leaf = leaves[rng.integers(len(leaves))]
        for node in [tree.root, *tree.get_path(leaf)]:
            rows.append((columns[site] + 1, round(tree.distance(node), 5), letters[node][site]))
    return pd.DataFrame(rows, columns=["site", "distance", "letter"])


if __name__ == "__main__":
    folder = source_folder()
    species = choose_species(folder)
    alignment, columns = gap_free_alignment(folder, list(species["id"]))
    paths = follow_sites(reconstruct(alignment), columns, np.random.default_rng(0))
    paths.to_csv(OUT / "rna.csv", index=False)
    print(species[["id", "phylum", "genus"]].to_string(index=False))
    steps = paths["site"].duplicated()
    changed = (paths["letter"] != paths["letter"].shift())[steps].mean()
    print(f"{len(columns)} gap-free columns, {len(paths)} rows, {changed:.1%} of steps change")
