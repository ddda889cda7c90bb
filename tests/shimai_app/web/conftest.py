import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from shimai_app.cli.commands.server_commands import SAMPLE
from tests.agents.driving import shimai
from tests.servers.hosting import skip_if_quick
from tests.shimai_app.web.serving import MARKUP, bridge_collapse, serving

PAGE_PATIENCE_MILLISECONDS = 30_000


@pytest.fixture(scope="session")
def stored_sample(tmp_path_factory):
    """The bundled sample, an event whose fields are hostile, and a broken record."""
    root = tmp_path_factory.mktemp("web")
    hostile = bridge_collapse(url="javascript:alert(3)")
    hostile[-1]["title"] += MARKUP.replace("<", "&lt;")
    extra = root / "extra.jsonl"
    extra.write_text("".join(f"{json.dumps(record)}\n" for record in hostile) + f"{{broken {MARKUP}\n")
    shimai("run", SAMPLE, extra, "--data", root / "data")
    return root / "data"


@pytest.fixture(scope="session")
def copy_of_sample(stored_sample, tmp_path_factory):
    return lambda: shutil.copytree(stored_sample, tmp_path_factory.mktemp("web") / "data")


@pytest.fixture(scope="session")
def site(copy_of_sample):
    """Shared, so no test may change what it holds."""
    with serving(copy_of_sample()) as site:
        yield site


@pytest.fixture(scope="module")
def own_site(copy_of_sample):
    with serving(copy_of_sample()) as site:
        yield site


# Not for the session: Playwright keeps an event loop running in this thread.
@pytest.fixture(scope="module")
def browser(unavailable):
    skip_if_quick()
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        unavailable("no Chromium on PATH")
    expect.set_options(timeout=PAGE_PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Opens a page, and fails the test on a script error, an alert or a request to another host."""
    faults, contexts = [], []

    def open_page(site, path="/", *, expect_refusals=False, **options):
        def on_console(message):
            is_refusal = message.text.startswith("Failed to load resource")
            if message.type == "error" and not (expect_refusals and is_refusal):
                faults.append(message.text)

        def on_request(request):
            if not request.url.startswith((origin, "blob:", "data:")):
                faults.append(request.url)

        origin = str(site.base_url)
        defaults = {"locale": "zh-CN", "timezone_id": "Asia/Shanghai"}
        contexts.append(browser.new_context(base_url=origin, **defaults | options))
        page = contexts[-1].new_page()
        page.on("console", on_console)
        page.on("request", on_request)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.clock.install()
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
