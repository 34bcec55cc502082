import pytest
from browser import Tab, chromium


@pytest.fixture(scope="module")
def browser():
    """Not for the session: while Playwright runs, no other test can use asyncio."""
    with chromium() as running:
        yield running


@pytest.fixture
def open_tab(browser):
    """Opens an address. The page must raise no error, and load nothing from anywhere else."""
    tabs = []

    def opened(url, **device):
        tabs.append(Tab(browser, url, **device))
        return tabs[-1]

    yield opened
    for tab in tabs:
        tab.close()
