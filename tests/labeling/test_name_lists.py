import json
import zipfile

import pytest

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.options import ReadingOptions
from weak_ner.corpus.sentence import Sentence
from weak_ner.labeling.name_lists import names_in_seed, read_dictionary, split_argument

ENTRIES = [("Zoë Arvell", "PER"), ("Jonas Pellam", "PER"), ("Avelle, Old Town", "LOC"), ("IBM", "ORG")]


def table(row, header=""):
    return header + "".join(row.format(name=name, type=kind) + "\n" for name, kind in ENTRIES)


@pytest.fixture
def entries(tmp_path):
    def entries(content, file="names.csv", entity_type=None):
        (tmp_path / file).write_bytes(content if isinstance(content, bytes) else content.encode())
        return sorted(read_dictionary(tmp_path / file, entity_type))

    return entries


@pytest.mark.parametrize(
    "content",
    [
        table('"{name}",{type}'),
        table("{type}\t{name}"),
        table("{name}\t{type}", "name\ttype\n"),
        table('{type},"{name}"', "Label,Entity\n"),
        table("{name} ; {type}", "Nom;Catégorie\n"),
        table("{name};{type}", "Our names;\n;\nname;type\n") + ";\n",
        table("{name}\t{type}", "Our names\n\n"),
        table("7;{name};{type};", "id;name;category;note\n"),
        table("71\t{name}\t{type}\t3.5"),
        table("{name};{type}", "sep=;\n").replace("\n", "\r\n").encode("utf-8-sig"),
        table("{name}\t{type}").encode("utf-16"),
        table("{name}\t{type}").replace("Pellam\tPER", "Pellam\tper"),
        table('{{"label": "{type}", "pattern": "{name}"}}'),
        "\n".join(json.dumps({"label": t, "pattern": [{"ORTH": word} for word in n.split()]}) for n, t in ENTRIES),
    ],
)
def test_every_form_of_table_gives_the_same_entries(entries, content):
    assert entries(content) == sorted(ENTRIES)


def test_a_folder_with_a_file_a_type(tmp_path):
    for name, kind in [*ENTRIES, ("About these", "README"), ("x", ".hidden")]:
        with (tmp_path / f"{kind}.txt").open("a", encoding="utf-8") as file:
            file.write(f" {name}\n\n")
    (tmp_path / "more.csv").write_text("name,type\nOslo,LOC\n")
    assert sorted(read_dictionary(tmp_path)) == sorted([*ENTRIES, ("Oslo", "LOC")])
    assert {kind for _, kind in read_dictionary(tmp_path, "X")} == {"X"}


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("list.txt", table("{name}")),
        ("list.txt", table("{name}", "Names\n")),
        ("list.txt", table("{name}\t12")),
        ("list.txt", table("{name}", "```text\n") + "```\n"),
        ("list.txt", table("9001\t{name}\t{name}\tOld,Older\t10.5\tP\t\tEtc/UTC")),
        ("list.txt", table("Q42\t{name}", "item\tcity\n")),
        ("list.txt", table("MESH:D0031\t{name}\t{type}")),
        ("list.txt", table("http://example.org/a\t{name}")),
        ("list.txt", table('17,"{name}"')),
        ("list.txt", table("17|{name}")),
        ("list.csv", table("17;{name};8")),
        ("list.csv", table("{name}")),
        ("list.csv", table('"{name}"', "Name\n")),
        ("list.csv", table("3;{name}", "id;name\n")),
    ],
)
def test_a_list_of_one_type(entries, file, content):
    assert entries(content, file, "X") == sorted((name, "X") for name, _ in ENTRIES)


def test_types_in_lower_case_are_told_by_their_few_values(entries):
    rows = [("IBM", "firm"), ("NASA", "firm"), ("BASF", "firm"), ("tofu", "food")]
    assert entries("".join(f"{kind},{name}\n" for name, kind in rows)) == sorted(rows)


def test_a_long_table_is_read_alike_with_and_without_quotes(entries):
    rows = [(f"name {number}", "AB"[number % 2] * 3) for number in range(12_000)]
    text = "name,type\n" + "".join(f"{name},{kind}\n" for name, kind in rows)
    assert entries(text) == entries(text.replace("name 6000,", '"name 6000",')) == sorted(rows)
    with pytest.raises(InputError, match="line 11002: expected a name and one type"):
        entries(text.replace("name 11000,AAA", "name 11000,"))


@pytest.mark.parametrize(
    ("content", "entity_type", "message"),
    [
        ("Ann\nBob\n", None, "gives no types.*--dictionary PER=.*--phrases"),
        ("apple,fruit\nleek,vegetable\n", None, "cannot tell which column holds the names"),
        ("Arvell,Zoë\nPellam,Jonas\n", "PER", "line 1: is ',' part of the name"),
        ("name,type\nAnn,PER\nAvelle, Old Town,LOC\n", None, "line 3: 3 cells, not 2"),
        ('name,type\n"Ann,PER\nBob,PER\n', None, "line 2: .*quotation mark"),
        ('{"label": "X", "pattern": [{"IS_DIGIT": true}]}', None, "line 1: only phrases"),
        ("a\n" + "b" * 10_001, "X", "line 2: over the limit"),
        ("\n", None, "holds no names"),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(entries, content, entity_type, message):
    with pytest.raises(InputError, match=message):
        entries(content, entity_type=entity_type)


def test_a_lower_case_pattern_has_the_usual_cases(entries):
    pattern = json.dumps({"label": "LOC", "pattern": [{"LOWER": "port"}, {"lower": "avelle"}]})
    assert [name for name, _ in entries(pattern)] == ["PORT AVELLE", "Port Avelle", "port avelle"]


def test_a_path_may_hold_an_equals_sign(tmp_path):
    (tmp_path / "a=b").touch()
    assert split_argument(f"{tmp_path}/a=b") == (None, f"{tmp_path}/a=b")
    assert split_argument(f"PER={tmp_path}/a=b") == ("PER", f"{tmp_path}/a=b")


def test_a_seed_gives_its_names_less_ambiguous_ones_numbers_and_single_characters():
    tokens = ["Ann", "Lee", "Paris", "Paris", "3.5", "X", "B2"]
    tags = ["B-PER", "I-PER", "B-PER", "B-LOC", "B-ORG", "B-ORG", "B-ORG"]
    assert names_in_seed([Sentence(tokens, tags)] * 2) == [("Ann Lee", "PER"), ("B2", "ORG")]


@pytest.mark.parametrize("names", [["1,2-dichloroethane", "2,4-D"], ["A380", "B747"], ["10 High Street", "3 Low Road"]])
def test_a_name_with_a_number_is_no_id(entries, names):
    assert entries("\n".join(names), "list.txt", "X") == [(name, "X") for name in names]


def test_the_column_of_names_is_said_and_can_be_chosen(tmp_path, caplog):
    path = tmp_path / "towns.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("readme.txt", "About these")
        archive.writestr("towns.txt", "1\tSão Verim\tSao Verim\tN\n2\tKorr\tKor\tN\n")
    assert list(read_dictionary(path, "LOC")) == [("São Verim", "LOC"), ("Korr", "LOC")]
    assert "column 2, as 'São Verim'" in caplog.text
    chosen = ReadingOptions(files={str(path): {"text_column": 3, "tag_column": 4}})
    assert list(read_dictionary(path, None, chosen)) == [("Sao Verim", "N"), ("Kor", "N")]
