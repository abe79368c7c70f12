"""Writes variant_formats.tsv: what each real sample file holds, by arithmetic on its records.

Run as `ONCOTUNE_DATA=... python variant_formats.py`. Each file has its own recipe, written from its
format's documentation. A digest is the CRC-32 of the rows' values, joined by commas.
"""

import csv
import gzip
import os
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

DATA = Path(os.environ["ONCOTUNE_DATA"])
CLASSES = {
    "missense": "missense|nonsynonymous|non_synonymous",
    "nonsense": "nonsense|stop_gained|stopgain",
    "frameshift": "frameshift|frame_shift",
    "synonymous": "synonymous|silent",
}


@dataclass
class Row:
    vaf: float = 0.0
    depth: int = 0
    gene: str = ""
    effect: str = ""


@dataclass
class Call:
    """One allele of one sample of a VCF record; `k` counts the alternate alleles from 1."""

    ref: str
    alt: str
    k: int
    info: dict[str, str]
    sample: dict[str, str]

    def number(self, key: str, index: int = 0) -> float:
        return float(self.sample[key].split(",")[index].rstrip("%"))

    def counts(self) -> list[int]:
        return [int(count) for count in self.sample["AD"].split(",")]


def lines(name: str) -> list[str]:
    raw = (DATA / name).read_bytes()
    return (gzip.decompress(raw) if name.endswith(".gz") else raw).decode("latin-1").splitlines()


def calls(name: str, wanted: str) -> Iterator[Call]:
    samples: list[str] = []
    for line in filter(None, lines(name)):
        cells = line.split("\t")
        if line.startswith("#"):
            samples = cells[9:]
            continue
        info = {key: value for key, _, value in (pair.partition("=") for pair in cells[7].split(";"))}
        columns = [cell for cell, own in zip(cells[9:], samples, strict=True) if wanted in ("", "all", own)]
        values = [dict(zip(cells[8].split(":"), cell.split(":"), strict=False)) for cell in columns]
        for k, alt in enumerate(re.split("[,/]", cells[4]), 1):
            for sample in values or [{}]:
                if "GT" not in sample or str(k) in re.split("[/|]", sample["GT"]):
                    yield Call(cells[3], alt, k, info, sample)


def table(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader([line for line in lines(name) if not line.startswith("##")], delimiter="\t"))


def stated(call: Call) -> Row:
    depth = call.number("DP") if "DP" in call.sample else sum(call.counts())
    return Row(call.number("AF", call.k - 1), int(depth))


def strelka(call: Call) -> Row:
    keys = ("TIR", "TAR") if "TIR" in call.sample else (call.alt + "U", call.ref + "U")
    own, reference = map(call.number, keys)
    return Row(own / (own + reference), int(call.number("DP")))


def vep(name: str) -> Callable[[Call], Row]:
    header = next(line for line in lines(name) if "ID=CSQ" in line)
    fields = header.split("Format: ")[1].rstrip('">').split("|")

    def row(call: Call) -> Row:
        vaf = call.number("AF") if "AF" in call.sample else call.counts()[1] / sum(call.counts())
        listed = filter(None, call.info.get("CSQ", "").split(","))
        entries = [dict(reversed(list(zip(fields, entry.split("|"), strict=True)))) for entry in listed]
        entries = [entry for entry in entries if entry.get("PICK")] or entries
        inside = [
            e for e in entries if not re.search("stream_gene|regulatory|TF_", e["Consequence"])
        ] or entries
        for flag in ("MANE_SELECT", "MANE", "CANONICAL"):
            inside = [entry for entry in inside if entry.get(flag)] or inside
        first = inside[0] if inside else {"SYMBOL": "", "Consequence": ""}
        return Row(vaf, int(call.number("DP")), first["SYMBOL"], first["Consequence"])

    return row


def snpeff(call: Call) -> Row:
    first = next(e.split("|") for e in call.info["ANN"].split(",") if e.startswith(call.alt + "|"))
    return Row(gene=first[3], effect=first[1])


def old_snpeff(call: Call) -> Row:
    first = next(entry for entry in call.info["EFF"].split(",") if "SYNONYMOUS_CODING" in entry)
    return Row(depth=int(call.info["DP"]), gene=first.split("|")[4], effect=first)


def annovar(call: Call) -> Row:
    gene, effect = call.info["Gene.refGene"], call.info["ExonicFunc.refGene"]
    return Row(call.number("VF"), int(call.number("DP")), gene, effect)


def clinvar(call: Call) -> Row:
    terms = re.findall(r"\|(\w+)", call.info.get("MC", ""))
    coding = [term for pattern in CLASSES.values() for term in terms if re.match(pattern, term)]
    return Row(gene=call.info.get("GENEINFO", "").split(":")[0], effect=next(iter(coding), ""))


def ion(name: str, keys: str) -> Iterator[Row]:
    kind, ref, genotype, percent, depth, genes, effects = keys.split(",")
    for row in table(name):
        if row[kind] in ("REF", "NOCALL", "FUSION"):
            continue
        for allele in dict.fromkeys(a for a in row[genotype].split("/") if a != row[ref]):
            vaf = dict(re.findall(r"(\w+)=([\d.]+)", row[percent])).get(allele, row[percent])
            terms = row[effects].split("|")
            coding = [
                t
                for c in ("nonsense", "frameshift", "missense", "synonymous")
                for t in terms
                if t.startswith(c)
            ]
            yield Row(
                float(vaf) / 100, int(row[depth]), re.split("[|,]", row[genes])[0], next(iter(coding), "")
            )


def dbnsfp(name: str) -> Iterator[Row]:
    for row in table(name):
        effect = "" if row["aaref"] in ".X" else "nonsense" if row["aaalt"] == "X" else "missense"
        yield Row(gene=row["genename"].split(";")[0], effect=effect)


def files() -> Iterator[tuple[str, str, list[Row]]]:
    m, c = "myeloid/formats/", "clinvar/formats/"
    vcfs: list[tuple[str, str, Callable[[Call], Row]]] = [
        (m + "mutect2_paired.vcf", "TUMOR", stated),
        (m + "mutect2_tumor_only.vcf", "", stated),
        (m + "vardict_paired.vcf", "TUMOR", stated),
        (m + "vardict_tumor_only.vcf", "", stated),
        (m + "strelka2_snv.vcf", "TUMOR", strelka),
        (m + "strelka2_indel.vcf", "TUMOR", strelka),
        (m + "varscan2_paired.vcf", "TUMOR", lambda v: Row(v.number("FREQ") / 100, int(v.number("DP")))),
        (m + "pisces_5.vcf", "", lambda v: Row(v.number("VF"), int(v.number("DP")))),
        (m + "pisces_legacy_somatic.vcf", "", lambda v: Row(v.number("VF"), int(v.info["DP"]))),
        (m + "tvc_TSVC_variants.vcf", "", lambda v: Row(v.number("AF"), int(v.number("FDP")))),
        (m + "vep_hcc1395.vcf", "HCC1395_TUMOR_DNA", vep(m + "vep_hcc1395.vcf")),
        (m + "snpeff_cancer_pedigree.vcf", "Patient_01_Somatic", snpeff),
        (m + "snpeff_chr22_missense.vcf", "", snpeff),
        (c + "vep_dbnsfp4_a.vcf", "all", vep(c + "vep_dbnsfp4_a.vcf")),
        (c + "vep_dbnsfp4_b.vcf", "all", vep(c + "vep_dbnsfp4_b.vcf")),
        (c + "annovar_hg19_multianno.vcf", "all", annovar),
        (c + "clinvar_20161003_numeric.vcf.gz", "", clinvar),
        (c + "clinvar_20200803_text.vcf", "", clinvar),
        (c + "snpsift_dbnsfp2_old.vcf", "", old_snpeff),
        (c + "snpsift_dbnsfp4_multi_transcript.vcf", "", lambda _: Row()),
        (c + "snpsift_dbnsfp4_single_transcript.vcf", "", lambda _: Row()),
    ]
    for name, sample, row in vcfs:
        yield name, "all" if sample == "all" else "default", [row(call) for call in calls(name, sample)]
    full, view = m + "ionreporter_full_rebuilt.tsv", m + "ionreporter_table_export_seraseq.tsv"
    yield full, "default", list(ion(full, "type,ref,genotype,allele_frequency_%,coverage,gene,function"))
    yield view, "default", list(ion(view, "Type,Ref,Genotype,% Frequency,Coverage,Genes,Variant Effect"))
    for name, gene, effect in [
        (m + "tcga_laml.maf", "Hugo_Symbol", "Variant_Classification"),
        (c + "annovar_hg19_multianno.txt", "Gene.refGene", "ExonicFunc.refGene"),
    ]:
        yield (
            name,
            "default",
            [Row(gene=r[gene].replace("Unknown", ""), effect=r[effect]) for r in table(name)],
        )
    for name in ("dbNSFP3.5a_head.txt", "dbNSFP4.9a_head.txt.gz", "dbNSFP5.2a_head.txt.gz"):
        yield c + name, "default", list(dbnsfp(c + name))


def class_of(effect: str) -> str:
    return next((name for name, pattern in CLASSES.items() if re.match(pattern, effect, re.IGNORECASE)), "")


def digest(values: Iterator[object]) -> int:
    return zlib.crc32(",".join(map(str, values)).encode())


def main() -> None:
    with Path(__file__).with_suffix(".tsv").open("w") as out:
        print("file\tsamples\trows\tvaf_times_row\tdepths\tgenes\tconsequences", file=out)
        for name, samples, rows in files():
            vaf = sum(row.vaf * number for number, row in enumerate(rows, 1))
            depths, genes = digest(row.depth for row in rows), digest(row.gene for row in rows)
            classes = digest(class_of(row.effect) for row in rows)
            print(name, samples, len(rows), f"{vaf:.6f}", depths, genes, classes, sep="\t", file=out)


if __name__ == "__main__":
    main()
