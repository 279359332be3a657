from contextlib import closing

from realitybench.core.store.journal import Journal, read_journal, read_record


def record(n):
    return {"item": f"é{n}", "repeat": 0}


def test_a_file_cut_at_any_byte_keeps_its_whole_records_and_takes_more(tmp_path):
    path = tmp_path / "journal.jsonl"
    with closing(Journal(path)) as journal:
        offsets = [journal.append(record(n)) for n in range(3)]
    content = path.read_bytes()
    ends = [*offsets[1:], len(content)]
    for cut in range(len(content) + 1):
        path.write_bytes(content[:cut])
        whole = [record(n) for n, end in enumerate(ends) if cut >= end - 1]
        assert [found for _, found in read_journal(path, dict)] == whole
        with closing(Journal(path)) as journal:
            assert read_record(path, journal.append(record(9)), dict) == record(9)
        assert [found for _, found in read_journal(path, dict)] == [*whole, record(9)]


def test_a_damaged_line_is_named_and_costs_only_itself(tmp_path, caplog):
    path = tmp_path / "journal.jsonl"
    path.write_bytes(b'{"item":"a","repeat":0}\n\0\0\0\n{"item":"b","repeat":0}\n')
    assert [found["item"] for _, found in read_journal(path, dict)] == ["a", "b"]
    assert "line 2 is damaged" in caplog.text
