"""Regenerates the tables and plots of both papers. Finished runs are kept, so the same command resumes."""

from functools import partial

from benchmarks.accuracy import papers_cao, papers_yang
from benchmarks.accuracy.runs import command_line, regenerate
from benchmarks.data import yang_data

SECTIONS = {
    "yang-ec": partial(papers_yang.main_table, "ec"),
    "yang-news": partial(papers_yang.main_table, "news"),
    "yang-seed-sizes": papers_yang.seed_sizes,
    "yang-corrupted": papers_yang.corrupted,
    "cao-dumps": papers_cao.real_dumps,
    "cao-systems": papers_cao.systems,
    "cao-ablations": papers_cao.ablations,
}

if __name__ == "__main__":
    parser = command_line(__doc__, SECTIONS)
    parser.add_argument("--fetch", action="store_true", help="first download Yang et al.'s files into the data folder")
    options = parser.parse_args()
    if options.fetch:
        yang_data.fetch(options.data)
    regenerate(options, SECTIONS)
