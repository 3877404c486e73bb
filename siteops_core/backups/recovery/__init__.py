"""Getting over the loss of this installation: the recovery key, and backups of SiteOps's own database."""
