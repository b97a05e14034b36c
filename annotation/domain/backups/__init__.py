"""Backups of an installation and archives of one project, which open on either database."""
