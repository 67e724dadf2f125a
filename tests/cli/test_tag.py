import json


def test_one_worker_and_two_give_the_same_for_several_files(archive, run_weak_ner, fixtures, tmp_path, monkeypatch):
    monkeypatch.setattr("weak_ner.tagging.job.CHUNK", 300)
    files = fixtures / "text.txt", fixtures / "gold.conll"
    one, two = (run_weak_ner("tag", archive, *files, "--workers", count).stdout for count in (1, 2))
    assert one == two
    apart = [run_weak_ner("tag", archive, file, "--workers", 1).stdout.splitlines() for file in files]
    tags = [json.loads(line)["tags"] for line in one.splitlines() if line.startswith("{")]
    assert tags == [json.loads(line)["tags"] for lines in apart for line in lines if line.startswith("{")]
    assert len(tags) > 20 and any(tag != "O" for row in tags for tag in row)


def test_an_empty_file_still_has_its_model_checked(run_weak_ner, tmp_path):
    (tmp_path / "empty.txt").touch()
    result = run_weak_ner("tag", tmp_path / "missing.tar.gz", tmp_path / "empty.txt", "--out", tmp_path / "out.jsonl")
    assert result.exit_code == 1 and "no such model" in result.output
    assert not (tmp_path / "out.jsonl").exists()
