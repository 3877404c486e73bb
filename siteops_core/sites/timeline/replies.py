from typing import Any

from siteops_core.base.schemas import Reply, TimeText, UnixTime


class ChangedFile(Reply):
    process_log_file_id: int
    process_log_id: int
    site_id: int | None
    file_path: str
    change_type: str
    hunks: list[dict[str, Any]]
    lines_added: int
    lines_removed: int
    created_at: TimeText


class Website(Reply):
    site_id: int
    name: str


class Entry(Reply):
    process_log_id: int
    process_id: int
    """0 for none."""
    name: str
    """Of the process."""
    user_id: int
    author: str
    author_avatar: str
    description: str
    """Sanitized HTML."""
    description_raw: str
    """Markdown."""
    public: int
    """With 0, only the author and administrators see the entry."""
    status: str
    created_at: UnixTime
    created_at_raw: TimeText
    updated_at: TimeText
    completed_at: TimeText | None
    files: list[ChangedFile]
    websites: list[Website]


class ProcessRow(Reply):
    process_id: int
    user_id: int | None
    name: str
    description: str
    """Markdown."""
    time_estimate: str
    repeat_interval: str
    repeat_quantity: str
    roles: str
    created_at: TimeText
    updated_at: TimeText


class ProcessPage(Reply):
    process_id: int
    name: str
    description: str
    """Sanitized HTML."""
    repeat: str
    repeat_quantity: str
    roles: str
    time_estimate: str
