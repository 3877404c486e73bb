"""Databases that move between MariaDB and MySQL, and MySQL's own peculiarities."""

from contextlib import closing
from dataclasses import replace

import pytest

from siteops_core.backups import trial_database
from siteops_core.sdk import SiteError
from siteops_core.wordpress.transfer.dumping import dump_database
from tests.fakes.connection import LocalConnection
from tests.harness.backups import Backups
from tests.harness.transfers import load_database

pytestmark = pytest.mark.only_on("current")

MARIADB_TABLES = r"""
CREATE TABLE wp_notes (
  id int PRIMARY KEY, note text NOT NULL DEFAULT 'it''s, DEFAULT now() \\',
  blank longtext DEFAULT '', data blob DEFAULT 'x',
  day date DEFAULT current_timestamp(), stamp datetime(3) DEFAULT current_timestamp(3) ON UPDATE current_timestamp(3),
  token char(36) DEFAULT uuid(), own uuid, facts json,
  state enum('a DEFAULT now() ', 'b') DEFAULT 'b' COMMENT 'DEFAULT now() '
) ENGINE=Aria COMMENT='TRANSACTIONAL=1';
INSERT INTO wp_notes (id, day, own, facts)
  VALUES (1, '2020-02-03', '123e4567-e89b-12d3-a456-426655440000', '{"b": 1,  "a": 2}');
CREATE TABLE wp_shelves (id int PRIMARY KEY, code int, KEY (code));
CREATE TABLE wp_books (shelf int, FOREIGN KEY (shelf) REFERENCES wp_shelves (code));
INSERT INTO wp_shelves VALUES (1, 5), (2, 5);
INSERT INTO wp_books VALUES (5);
"""
MYSQL_TABLES = """
CREATE TABLE wp_search (id int PRIMARY KEY, words varchar(99),
  FULLTEXT (words) WITH PARSER ngram, KEY low ((lower(words))));
INSERT INTO wp_search VALUES (1, 'Shoes');
"""
SPACED = """
CREATE TABLE wp_tags (name varchar(20) COLLATE utf8mb4_0900_ai_ci UNIQUE);
INSERT INTO wp_tags VALUES ('shoes'), ('shoes ');
"""


def move(source, target, file):
    dump = dump_database(LocalConnection(source.path), file)
    return " ".join(load_database(LocalConnection(target.path), file, dump, prefix="wp_", is_exact=False))


def test_tables_move_from_mariadb_to_mysql_and_back(labs, wordpress, tmp_path):
    with closing(labs("debian").new_wordpress()) as old:
        old.sql(MARIADB_TABLES)
        rows = old.sql("SELECT id, note, day, token, own, state, facts FROM wp_notes")

        assert "wp_notes uses InnoDB" in move(old, wordpress, tmp_path / "dump.sql")

        assert wordpress.sql("SELECT id, note, day, token, own, state, facts FROM wp_notes") == rows
        wordpress.sql("INSERT INTO wp_notes (id) VALUES (2)")
        defaults = "SELECT note, blank, data, day > '2020-12-31', LENGTH(token), state FROM wp_notes WHERE id = 2"
        assert wordpress.sql(defaults) == [(rows[0][1], "", b"x", 1, 36, "b")]
        assert "COMMENT='TRANSACTIONAL=1'" in wordpress.sql("SHOW CREATE TABLE wp_notes")[0][1]
        assert "REFERENCES `wp_shelves` (`code`)" in wordpress.sql("SHOW CREATE TABLE wp_books")[0][1]

        wordpress.sql(MYSQL_TABLES)
        notes = move(wordpress, old, tmp_path / "dump.sql")

        assert "`low` of wp_search was left out" in notes and "finds only whole words" in notes
        assert old.sql("SELECT id FROM wp_search WHERE MATCH (words) AGAINST ('shoes')") == [(1,)]
        old.sql("DELETE FROM wp_notes WHERE id = 2; INSERT INTO wp_notes (id) VALUES (2)")
        assert old.sql(defaults) == [(rows[0][1], "", b"x", 1, 36, "b")]

        wordpress.sql("CREATE UNIQUE INDEX once ON wp_search ((upper(words)))")
        with pytest.raises(SiteError, match="Could not create wp_search"):
            move(wordpress, old, tmp_path / "dump.sql")

        old.sql("CREATE TRIGGER doubling BEFORE INSERT ON wp_books FOR EACH ROW SET NEW.shelf = 5")
        with pytest.raises(SiteError, match="log_bin_trust_function_creators"):
            move(old, wordpress, tmp_path / "dump.sql")


def test_a_backup_of_mysql_is_drilled_on_mysql_and_restored_under_a_binary_log(siteops, site, wordpress, monkeypatch):
    wordpress.sql(MYSQL_TABLES + SPACED)
    wordpress.sql("CREATE TRIGGER shouting BEFORE INSERT ON wp_search FOR EACH ROW SET NEW.words = UPPER(NEW.words)")
    wordpress.sql(f"CREATE DEFINER={wordpress.database.user}@'127.0.0.1' FUNCTION vat() RETURNS INT NO SQL RETURN 19")
    backups = Backups(siteops, site)
    backup = backups.take()

    assert backups.drill()["status"] == "passed"

    others = [each for each in trial_database.find_programs() if each.engine.name != "MySQL"]
    monkeypatch.setattr(trial_database, "find_programs", lambda: others)
    drill = backups.drill()
    assert drill["status"] == "partial"
    assert "the site runs MySQL" in drill["detail"] and "has only MariaDB" in drill["detail"]

    # A server that refuses the dump proves nothing either, if it is older than the site's.
    others[:] = [replace(each, engine=trial_database.Engine("MySQL", (5, 7))) for each in others]
    drill = backups.drill()
    assert drill["status"] == "partial" and "has only MySQL 5.7, which does not take the dump" in drill["detail"]

    wordpress.sql("DELETE FROM wp_tags; DELETE FROM wp_search")
    path = f"{backups.path}/backups/{backup['id']}/restore"
    job = backups.owner.finished(backups.owner.post(path, {"async": True})["token"], 240)

    assert not job["ok"], job
    assert wordpress.sql("SELECT COUNT(*) FROM wp_tags UNION ALL SELECT words FROM wp_search") == [("2",), ("Shoes",)]
    error = job["results"][0]["error"]
    assert "The change was made, but not all of it. The trigger shouting was not restored" in error
    assert "have the host run: CREATE TRIGGER" in error
    assert "vat" not in error and wordpress.sql("SELECT vat()") == [(19,)]
    assert not wordpress.sql("SHOW TABLES LIKE 'siteops%'")
