"""These tests need what scripts/test-engines installs. Without it they fail; they do not skip."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from support import ROOT, TSIGNAL


@pytest.fixture(scope="session")
def engines():
    return Path(os.environ.get("TSIGNAL_ENGINES", ROOT / "work" / "engines"))


@pytest.fixture(scope="session")
def search_path():
    return f"{Path(TSIGNAL).parent}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture
def page():
    chromium = shutil.which("chromium")
    assert chromium, "chromium is not on PATH"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-quic", "--disable-gpu"]
        )
        yield browser.new_page(viewport={"width": 1200, "height": 900})
        browser.close()
