"""Moving files and databases between a site and the worker. A site needs only a shell and PHP.

| To | Use |
|---|---|
| Learn where a site's folders are | `layout.find_layout` |
| Mirror a folder, or a whole site | `pulling.pull`, `pulling.pull_site` |
| Make a site's paths equal to a local tree | `pushing.push`, or `pushing.staged_files` to choose the moment |
| Dump a database | `dumping.dump_database` |
| Load one | `loading.load_database`, or `loading.staged_database` |
| Unpack an untrusted zip | `zips.unpack_zip` |

A path on a site is text as `wordpress.text.encode_name` writes it. Every failure is a `SiteError`.
"""
