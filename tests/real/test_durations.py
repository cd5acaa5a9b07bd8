from inbox.web.labels import duration

WORDED = {0: "0s", 59: "59s", 60: "1m", 117: "1m 57s", 3600: "1h", 7199: "1h 59m", 86400: "1d", 169200: "1d 23h"}


def test_a_duration_is_given_in_its_two_largest_units():
    assert {seconds: duration(seconds * 1000 + 400) for seconds in WORDED} == WORDED


def test_the_browser_words_a_duration_as_the_server_does(browser, request):
    with browser.chromium.new_page() as page:
        page.clock.set_fixed_time(1_000_000)
        page.set_content("".join(f'<time data-since="{(1_000_000 - seconds) * 1000}"></time>' for seconds in WORDED))
        page.add_script_tag(path=request.config.rootpath / "static/js/times.js")
        assert page.locator("time").all_inner_texts() == list(WORDED.values())
