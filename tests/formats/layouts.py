"""Rows of residues written as other programs write them."""


def wrapped(row, width):
    return [row[start : start + width] for start in range(0, len(row), width)]


def in_tens(row):
    return " ".join(wrapped(row, 10))


def length(rows):
    return len(next(iter(rows.values())))


def blocks(rows, width, line):
    starts = range(0, length(rows), width)
    return "\n".join(
        "".join(line(name, row[start : start + width], start) + "\n" for name, row in rows.items())
        for start in starts
    )


def dotted(rows):
    first_name, first = next(iter(rows.items()))
    dots = {
        n: "".join("." if a == b else a for a, b in zip(r, first, strict=True))
        for n, r in rows.items()
    }
    return dots | {first_name: first}


def fasta(rows, width=60):
    return "".join(
        f">{name}\n" + "\n".join(wrapped(row, width)) + "\n" for name, row in rows.items()
    )


def _phylip(rows, body):
    return f" {len(rows)} {length(rows)}\n{body}"


def phylip_relaxed(rows, width):
    return _phylip(rows, "".join(f"{name} {row}\n" for name, row in rows.items()))


def phylip_strict_wrapped(rows, width):
    return _phylip(
        rows, "".join(f"{n:10}" + "\n".join(wrapped(r, width)) + "\n" for n, r in rows.items())
    )


def phylip_strict_interleaved(rows, width):
    return _phylip(rows, blocks(rows, width, lambda n, r, at: f"{'' if at else n:10}{in_tens(r)}"))


def phylip_interleaved(rows, width):
    return _phylip(rows, blocks(rows, width, lambda n, r, at: r if at else f"{n}  {r}"))


def phylip_repeating_names(rows, width):
    return _phylip(rows, blocks(rows, width, lambda n, r, at: f"{n}  {r}"))


def paml(rows, width):
    lines = {
        n: [" ".join(wrapped(part, 3)) for part in wrapped(r, width)]
        for n, r in dotted(rows).items()
    }
    return _phylip(rows, "".join(f"\n{name}\n" + "\n".join(row) for name, row in lines.items()))


def paml_interleaved(rows, width):
    body = blocks(rows, width, lambda n, r, at: f"{at + 1}\n{r}" if n == next(iter(rows)) else r)
    return f"{len(rows)} {length(rows)} I\n" + "\n".join(rows) + "\n" + body


def _nexus(rows, options, body):
    return (
        f"#nexus\n[a comment; with [another] inside]\nBEGIN DATA;\n"
        f"Dimensions NTAX = {len(rows)} NCHAR={length(rows)};\nFORMAT {options};\n"
        f"MATRIX\n{body};\nEND;\n"
    )


def nexus_wrapped(rows, width):
    body = "".join(
        f"'{name}'\n" + "\n".join(wrapped(row, width)) + "\n" for name, row in rows.items()
    )
    return _nexus(rows, "gap=: interleave=no", body.replace("-", ":"))


def nexus_interleaved(rows, width):
    body = blocks(dotted(rows), width, lambda n, r, at: f"{n}  {in_tens(r)} [{at + len(r)}]")
    return _nexus(rows, "matchchar=. interleave", body)


def clustal(rows, width):
    def line(name, row, at):
        conservation = "\n" + " " * 16 + "*" * len(row) if name == list(rows)[-1] else ""
        return f"{name:16}{row}{conservation}"

    return "CLUSTAL W (1.83) multiple sequence alignment\n\n" + blocks(rows, width, line)


def stockholm(rows, width):
    body = blocks(rows, width, lambda n, r, at: f"{n} {r.replace('-', '.')}")
    return f"# STOCKHOLM 1.0\n#=GF DE a gene (simulated)\n{body}//\n"


def mega(rows, width):
    body = blocks(dotted(rows), width, lambda n, r, at: f"#{n}_{{Group}} {in_tens(r)} [{at}]")
    return f"#MEGA\n!Title It's a gene;\n!Format\n Identical=. Indel=-;\n!Domain=Data;\n{body}"


def mega_old(rows, width):
    return "#mega\nTITLE: a gene\n\n" + fasta(rows, width).replace(">", "#")


LAYOUTS = [
    fasta,
    phylip_relaxed,
    phylip_strict_wrapped,
    phylip_strict_interleaved,
    phylip_interleaved,
    phylip_repeating_names,
    paml,
    paml_interleaved,
    nexus_wrapped,
    nexus_interleaved,
    clustal,
    stockholm,
    mega,
    mega_old,
]
