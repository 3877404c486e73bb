"""Making and comparing a site's files and tables."""

import hashlib
import os

AWKWARD_NAMES = ["sp ace", "new\nline", "-rf", "quo'te\"s", "back\\slash", "[a]*?", "😀.txt", os.fsdecode(b"caf\xe9")]
AWKWARD_TABLES = r"""
SET NAMES utf8mb4, sql_mode = 'NO_AUTO_VALUE_ON_ZERO';
CREATE TABLE wp_odd (
  id int AUTO_INCREMENT PRIMARY KEY, words text, old varchar(20) CHARSET latin1, bytes blob, ratio float, flags bit(9),
  seen timestamp NULL, day date, place point, choice enum('a', 'é'), twice int AS (LENGTH(words) * 2) STORED,
  document json
);
INSERT INTO wp_odd (id, words, old, bytes, ratio, flags, seen, day, place, choice, document) VALUES
  (0, '😀 ''),(\\ \n;', X'E9F09F9880', X'00FF275C0A0D1A80', 1.2345678, 257, '2020-01-02 03:04:05', '0000-00-00',
   POINT(1, 2), 'é', '{"a": "😀"}'),
  (7, '', NULL, '', NULL, NULL, NULL, NULL, NULL, 'wrong', NULL);
CREATE TABLE wp_child (id int PRIMARY KEY, odd int, CONSTRAINT its_odd FOREIGN KEY (odd) REFERENCES wp_odd (id));
INSERT INTO wp_child VALUES (1, 7);
CREATE TABLE `plain ``one` (id int) ENGINE=MyISAM;
INSERT INTO `plain ``one` VALUES (1);
"""


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return folder


def contents(folder):
    """Every path, with its link's target, or its mode and hash."""
    return {str(path.relative_to(folder)): _describe(path) for path in folder.rglob("*")}


def _describe(path):
    if path.is_symlink():
        return path.readlink()
    return path.stat().st_mode, path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest()


def tables(lab, wordpress):
    """The whole database as the server's own tools see it."""
    names = [name for name, kind in wordpress.sql("SHOW FULL TABLES") if kind != "VIEW"]
    quoted = ", ".join("`" + name.replace("`", "``") + "`" for name in names)
    return lab.mariadb.dump(wordpress.database.name), wordpress.sql(f"CHECKSUM TABLE {quoted} EXTENDED")
