"""Chromium, with signed-in pages that are watched for errors."""

import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

# The headless shell comes first: it builds no window around each page, which halves the cost of opening one.
NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--no-proxy-server",
    # Playwright's routing could block other hosts too, but it turns the HTTP cache off.
    "--host-resolver-rules=MAP example.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
OWN_HOSTS = ("127.0.0.1", "localhost", "example.test")
DESKTOP = {"viewport": {"width": 1440, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 844}, "device_scale_factor": 2, "is_mobile": True, "has_touch": True}
TIMEOUT_MS = 15_000
VIOLATION = "CSP violation:"
REPORT_VIOLATIONS = f"""addEventListener("securitypolicyviolation", event => console.error(
  "{VIOLATION}", event.violatedDirective, event.blockedURI, `${{event.sourceFile}}:${{event.lineNumber}}`))"""


@contextmanager
def launch_chromium():
    """The Chromium on PATH, else Playwright's own."""
    with sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, NAMES)), None)
        if not path and not Path(playwright.chromium.executable_path).exists():
            subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
        with playwright.chromium.launch(executable_path=path, args=FLAGS) as chromium:
            yield chromium


def sign_in(page, site):
    """Open a sign-in link, and wait until it has led to the overview with the second secret stored."""
    page.goto(site.link())
    overview = urlsplit(site.env.get("SESSIONSITE_URL", "")).path.rstrip("/") + "/"
    page.wait_for_url(lambda url: urlsplit(url).path == overview)
    assert page.evaluate("localStorage.length"), "Signing in left nothing in localStorage"


def accessibility_faults(page):
    """What axe-core finds on the page as it is now, one line for each element."""
    violations = Axe().run(page).response["violations"]
    return [
        f"{rule['id']}: {node['target']}: {node['failureSummary']}" for rule in violations for node in rule["nodes"]
    ]


class Browser:
    """One test's pages. `close` fails if any threw, broke its Content-Security-Policy or asked another host."""

    def __init__(self, chromium):
        self.chromium = chromium
        self.faults = []
        # Not faults in themselves: Chromium logs every refused request, and a socket's every failed attempt.
        self.console_errors = []
        self._contexts = []
        expect.set_options(timeout=TIMEOUT_MS)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    def open(self, site, path="/", *, phone=False, dark=False, signed_in=True, **options):
        """A page in a new profile; `options` are those of Playwright's `new_context`.

        The page's policy stays on, so `wait_for_function` needs `bypass_csp=True`. `evaluate` and `expect` do not.
        """
        defaults = {"base_url": site.url, "color_scheme": "dark" if dark else "light"}
        context = self.chromium.new_context(**defaults | (PHONE if phone else DESKTOP) | options)
        self._contexts.append(context)
        context.set_default_timeout(TIMEOUT_MS)
        context.add_init_script(REPORT_VIOLATIONS)
        context.on("weberror", lambda thrown: self.faults.append(thrown.error.stack or thrown.error.message))
        context.on("console", self._note_message)
        context.on("request", self._note_request)
        page = context.new_page()
        if signed_in:
            sign_in(page, site)
        if not signed_in or path != "/":
            page.goto(path)
        return page

    def close(self):
        __tracebackhide__ = True
        for context in self._contexts:
            context.close()
        if self.faults:
            raise AssertionError("A page went wrong:\n" + "\n".join(self.faults))

    def _note_message(self, message):
        if message.type == "error":
            (self.faults if message.text.startswith(VIOLATION) else self.console_errors).append(message.text)

    def _note_request(self, request):
        if request.url.startswith("http") and urlsplit(request.url).hostname not in OWN_HOSTS:
            self.faults.append(f"A request to another host: {request.url}")
