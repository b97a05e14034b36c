#!/usr/bin/env python
"""Django's own commands. Goldspan's are under the `goldspan` program."""

import os

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotation.site.settings")
    execute_from_command_line()
