"""What a run read and wrote, in words."""

from collections import Counter

from weak_ner.corpus.text_table import format_table
from weak_ner.labeling.quality import FEW_HELD_OUT, FEW_NAMES, MOST
from weak_ner.labeling.wikipedia.build import Summary
from weak_ner.labeling.wikipedia.dump.parsing import UNREAD, Parsed
from weak_ner.labeling.wikipedia.splits import SPLITS
from weak_ner.labeling.wikipedia.text.frames import NOTABLE_SHARE


def describe_reading(parsed: Parsed) -> list[str]:
    counts = parsed.counts
    read = [
        f"{counts[what]:,} {what}" for what in ("articles", "redirects", *(key for key in counts if " rows" in key))
    ]
    tokens = "characters" if parsed.tokenizer.by_character else "words"
    lines = [f"Read {', '.join(read)}. Language: {parsed.tokenizer.language or 'unknown'}; tokens are {tokens}."]
    if parsed.parts.resumed:
        lines.append("Took up the finished parts of an earlier run.")
    if counts["skipped pages"]:
        lines.append(f"Skipped pages: {counts['skipped pages']:,}")
        lines += [f"  {page.title!r}: {page.reason}" for page in parsed.skipped]
    return lines


def describe(summary: Summary) -> str:
    sentences, mentions, framed = summary.totals
    by_type: Counter[tuple[str, str]] = Counter()
    by_source: Counter[str] = Counter()
    for (split, label, source), count in mentions.items():
        by_type[split, label] += count
        by_source[source] += count * (split == "train")

    lines = describe_reading(summary.parsed)
    lines.append(
        f"Left out {sentences['duplicate']:,} duplicate sentences, {sentences['repeated']:,} in a bot's frame, "
        f"and {summary.parsed.counts['damaged sentences']:,} with a hole or stray markup."
    )
    unread = [(key, count) for key, count in summary.parsed.counts.most_common() if key.startswith(UNREAD)][:5]
    listed = ", ".join(f"{key.removeprefix(UNREAD)[:40]!r} ({count:,})" for key, count in unread)
    lines.append(f"The templates that probably cost most of those: {listed}.\n" if unread else "")
    rows: list[list[object]] = [["", "pages", *SPLITS], ["sentences", "", *(sentences[split] for split in SPLITS)]]
    rows += [[label, pages, *(by_type[split, label] for split in SPLITS)] for label, pages in summary.pages.items()]
    lines.append(format_table(rows))
    sources = ", ".join(f"{source} {count:,}" for source, count in by_source.most_common())
    lines.append(
        f"\nTrain has {sentences['high-quality']:,} high-quality sentences. Its mentions by source: {sources}."
    )
    for label in summary.pages:
        if (count := by_type["train", label]) < FEW_NAMES:
            lines.append(
                f"{label} has {f'only {count}' if count else 'no'} mentions in train, too few to learn it well. "
                "`weak-ner types` lists the categories and templates that would add some."
            )
        else:
            own = Counter({key[2]: number for key, number in mentions.items() if key[:2] == ("train", label)})
            source, most = own.most_common(1)[0]
            if len(own) > 1 and most > MOST * count:
                lines.append(f"{most / count:.0%} of the {label} mentions are from one source, {source}. Check some.")
            if framed[label] > NOTABLE_SHARE * count:
                lines.append(f"{framed[label] / count:.0%} of the {label} mentions are in a bot's repeated sentences.")
    if lacking := [label for label in summary.pages if by_type["test", label] < FEW_HELD_OUT]:
        lines.append(
            f"The silver dev and test files have too few names of {', '.join(lacking)} to judge a model by. "
            "Score it on some text that a person has labelled."
        )
    return "\n".join(lines)
