"""Handlers that query PostgreSQL through Django, on each kind of thread."""

import asyncio
import os

import django
from asgiref.sync import sync_to_async
from django.conf import settings
from django.db import connection

from actiond import action

settings.configure(
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.postgresql",
            "NAME": "postgres",
            "USER": "actiond",
            "HOST": "127.0.0.1",
            "PORT": os.environ["DATABASE_PORT"],
            "CONN_MAX_AGE": int(os.environ["CONN_MAX_AGE"]),
            "CONN_HEALTH_CHECKS": True,
        }
    }
)
django.setup()


def backend_pid():
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_backend_pid()")
        return cursor.fetchone()[0]


@action
def on_main_thread() -> int:
    return backend_pid()


@action(concurrency=2)
def on_other_thread() -> int:
    return backend_pid()


@action
async def through_asgiref() -> int:
    return await sync_to_async(backend_pid)()


@action
async def through_to_thread() -> int:
    return await asyncio.to_thread(backend_pid)
