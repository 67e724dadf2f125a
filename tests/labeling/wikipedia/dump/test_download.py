import bz2
import gzip
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

ARTICLES = "xxwiki-20260101-pages-articles-multistream.xml.bz2"
TABLES = {
    "categorylinks": ("cl_from cl_target_id", "(2,7)"),
    "linktarget": ("lt_id lt_namespace lt_title", "(7,14,'Folk')"),
    "page_props": ("pp_page pp_propname pp_value", "(3,'wikibase_item','Q4047087')"),
}


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers["Range"], self.headers["User-Agent"]))
        if self.path not in server.files:
            return self.send_error(404)
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if server.ranges else 0
        body = server.files[self.path][start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return self.wfile.write(body[: server.drop_after] if self.path.endswith(".bz2") else body)

    def log_message(self, *arguments):
        pass


def publish(server, date, jobs, running=()):
    status = {}
    for job, files in jobs.items():
        listed = {name: {"size": len(data), "sha1": hashlib.sha1(data).hexdigest()} for name, data in files.items()}
        status[job] = {"status": "in-progress" if job in running else "done", "files": listed}
        server.files |= {f"/xxwiki/{date}/{name}": data for name, data in files.items()}
    server.files[f"/xxwiki/{date}/dumpstatus.json"] = json.dumps({"jobs": status}).encode()
    server.files["/xxwiki/"] += f'<a href="{date}/">{date}/</a>\n'.encode()


def jobs_of(date, articles):
    jobs = {"articlesmultistreamdump": {f"xxwiki-{date}-{name}": data for name, data in articles.items()}}
    for table, (columns, row) in TABLES.items():
        definition = "".join(f"`{column}` int,\n" for column in columns.split())
        sql = f"CREATE TABLE `{table}` (\n{definition});\nINSERT INTO `{table}` VALUES {row};\n"
        jobs[f"{table}table"] = {f"xxwiki-{date}-{table}.sql.gz": gzip.compress(sql.encode())}
    return jobs


@pytest.fixture
def mirror(dump_xml, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files, server.requests, server.ranges, server.drop_after = {"/xxwiki/": b""}, [], True, None
        pages = {"Story": "We met [[Ama]] there.", "Ama": "", "Category:Folk": ""}
        server.articles = bz2.compress("".join(dump_xml(pages)).encode())
        articles = {
            "pages-articles-multistream.xml.bz2": server.articles,
            "pages-articles-multistream-index.txt.bz2": b"",
        }
        publish(server, "20260101", jobs_of("20260101", articles))
        publish(server, "20260201", jobs_of("20260201", articles), running=["linktargettable"])
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def download(run, mirror):
    return lambda *arguments: run("download", *arguments, "--mirror", f"http://127.0.0.1:{mirror.server_port}")


def test_the_latest_finished_dump_gives_a_corpus_and_is_fetched_once(run, download, mirror):
    assert download("xx").output.count("fetched and checked") == 4
    assert run("wiki", "dumps/xxwiki-20260101", "--out", "out").exit_code == 0
    assert b"B-PER" in Path("out/train.jsonl").read_bytes()
    assert all(agent.startswith("weak_ner/") for _, _, agent in mirror.requests)
    mirror.requests.clear()
    assert download("xx").output.count("already here") == 4
    assert not [path for path, _, _ in mirror.requests if path.endswith(("gz", "bz2"))]


def test_dropped_connections_resume(download, mirror):
    mirror.drop_after = 0
    assert "Run the command again to resume" in download("xx").output
    mirror.drop_after = 100
    download("xx")
    assert Path("dumps/xxwiki-20260101", ARTICLES).read_bytes() == mirror.articles
    assert [wanted for _, wanted, _ in mirror.requests if wanted][:2] == ["bytes=100-", "bytes=200-"]


def test_a_server_without_ranges_starts_again(download, mirror):
    mirror.ranges = False
    Path("dumps/xxwiki-20260101").mkdir(parents=True)
    Path("dumps/xxwiki-20260101", f"{ARTICLES}.part").write_bytes(mirror.articles[:50])
    download("xx")
    assert Path("dumps/xxwiki-20260101", ARTICLES).read_bytes() == mirror.articles


def test_a_wrong_checksum_leaves_no_file(download, mirror):
    mirror.files[f"/xxwiki/20260101/{ARTICLES}"] = mirror.articles[::-1]
    assert "does not match its checksum" in download("xx").output
    assert not list(Path("dumps").glob("*/*"))


def test_a_large_wiki_comes_in_parts(download, mirror):
    names = [f"pages-articles-multistream{part}.bz2" for part in ("1.xml-p1p9", "2.xml-p10p20", "-index1.txt-p1p9")]
    publish(mirror, "20260301", jobs_of("20260301", dict.fromkeys(names, b"pages")))
    download("xx")
    assert sorted(file.name[16:] for file in Path("dumps").glob("*/*.bz2")) == names[:2]


def test_an_unknown_wiki_or_date_is_explained(download):
    assert "has no yywiki" in download("yy").output
    assert "It has: 20260201, 20260101" in download("xx", "--date", "20190120").output
    assert "no language code" in download("../xx").output
