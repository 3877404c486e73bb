"""Usage: python scripts/migration.py NUMBER "What it changes"

Writes the migration for how the models differ from the other migrations. Naming the number of one that is not yet
released writes that one again.
"""

import subprocess
import sys
import tempfile

from alembic import command
from alembic.script import ScriptDirectory

from siteops_core.app import App
from siteops_core.base.migrating import MIGRATIONS, alembic_config, migrate, schema_lock


def write_migration(number: str, message: str) -> None:
    versions = MIGRATIONS / "versions"
    with tempfile.TemporaryDirectory() as folder:
        database = App({"data_dir": folder, "database_url": ""}).installation.database
        with database.engine.connect() as connection:
            config = alembic_config(connection)
            earlier = [
                each.revision for each in ScriptDirectory.from_config(config).walk_revisions() if each.revision < number
            ]
        for path in versions.glob(f"{number}_*.py"):
            path.unlink()
        blank = versions / f"{number}_blank.py"
        header = f"revision = {number!r}\ndown_revision = {max(earlier, default=None)!r}\n"
        blank.write_text(f"{header}def upgrade(): pass\n")
        migrate(database)
        with schema_lock(database) as connection:
            script = command.revision(alembic_config(connection), message, autogenerate=True, rev_id="draft")
    blank.unlink()
    [draft] = versions.glob("draft_*.py")
    text = draft.read_text().replace(f"revision = 'draft'\ndown_revision = {script.down_revision!r}\n", header)
    draft.unlink()
    # Where SQLite has to rebuild a table, it would otherwise go back to reusing ids.
    text = text.replace("schema=None) as batch_op", 'table_kwargs={"sqlite_autoincrement": True}) as batch_op')
    final = versions / draft.name.replace("draft", number, 1)
    final.write_text("".join(line for line in text.splitlines(keepends=True) if "# ###" not in line))
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", final], check=True)


if __name__ == "__main__":
    write_migration(*sys.argv[1:]) if len(sys.argv) == 3 else sys.exit(__doc__)
