import huggingface_hub

from realitybench.photo.sets.sources import find_source


def test_a_table_that_the_hub_has_dropped_is_read_no_more(tmp_path, monkeypatch):
    monkeypatch.setenv("REALITYBENCH_CACHE", str(tmp_path))
    on_hub = []

    def download(name, repo_type, local_dir):
        for file in on_hub:
            (local_dir / file).parent.mkdir(parents=True, exist_ok=True)
            (local_dir / file).touch()

    def listing(name, repo_type):
        if not on_hub:
            raise ConnectionError
        return on_hub

    def tables_when(*files):
        on_hub[:] = files
        return [path.name for path in find_source("crew/frames").tables(tape=False)]

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    monkeypatch.setattr(huggingface_hub, "list_repo_files", listing)
    assert tables_when("data/a.parquet", "data/b.parquet") == ["a.parquet", "b.parquet"]
    assert tables_when("data/c.parquet") == ["c.parquet"]
    assert tables_when() == ["c.parquet"]  # the hub cannot be reached
