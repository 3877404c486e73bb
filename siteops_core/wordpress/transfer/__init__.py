"""Moving files and databases between a site and the worker. A site needs only a shell and PHP.

| To | Use |
|---|---|
| Learn where a site's folders are | `layout.find_layout` |
| Fetch a folder, what has changed in it, or a whole site | `pulling.pull`, `pulling.pull_site` |
| Find and upload what makes a folder equal to a local tree | `pushing.compare_files` |
| Dump a database | `dumping.dump_database` |
| Load one beside the live tables | `loading.stage_database` |
| Put both in place as one change | `cutover.Cutover`, which operations use through `backups.changing.Change` |
| Tell which rows have changed | `digests.read_digests` |
| Tell WordPress's files from a neighbour's | `ownership.foreign_paths` |
| Unpack an untrusted zip | `zips.unpack_zip` |

A path on a site is text as `wordpress.text.encode_name` writes it. Every failure is a `SiteError`.
"""
