import pytest

pytest.register_assert_rewrite("tests.accessibility", "tests.build")
pytest_plugins = [
    "tests.chat_server",
    "tests.fixtures",
    "tests.language_model",
    "tests.receiver",
    "tests.servers",
    "tests.smtp",
    "tests.databases",  # after tests.servers, which it imports
]
