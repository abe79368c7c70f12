"""The fields of an annotated VCF, extracted by cyvcf2."""

from pathlib import Path

from cyvcf2 import VCF
from worker import Job

FIELDS = ("SYMBOL", "Consequence", "HGVSp", "EXON", "gnomADe_AF", "CLIN_SIG", "CANONICAL")


def extract(threads: int, vcf: str, printed: str) -> Job:
    def run() -> None:
        reader = VCF(vcf, lazy=True, threads=threads)
        names = reader.get_header_type("CSQ")["Description"].strip('"').split("Format: ")[1].split("|")
        gene, effect, change, exon, frequency, clinvar, canonical = map(names.index, FIELDS)
        sample = reader.samples[0]
        with Path(printed).open("w") as out:
            for record in reader:
                for entry in record.INFO["CSQ"].split(","):
                    cells = entry.split("|")
                    if cells[canonical]:
                        break
                vaf, depth = record.format("AF").item(0), record.format("DP").item(0)
                out.write(
                    f"{record.CHROM}\t{record.POS}\t{record.REF}\t{record.ALT[0]}\t{sample}\t{cells[gene]}\t"
                    f"{cells[effect]}\t{cells[change]}\t{cells[exon]}\t{vaf:.3f}\t{depth}\t"
                    f"{cells[frequency]}\t{cells[clinvar]}\n"
                )

    def totals(_: None) -> list[float]:
        missense, vaf, depth = 0, 0.0, 0
        with Path(printed).open() as lines:
            for line in lines:
                cells = line.split("\t")
                missense += cells[6].startswith("missense")
                vaf, depth = vaf + float(cells[9]), depth + int(cells[10])
        return [missense, vaf, depth]

    return Job(run, totals)
