"""The HTML report, in Chromium."""

from playwright.sync_api import expect
from support import GOOD, KNOWN, TRXA, fasta

HOSTILE = "</script><script>document.title='broken'</script><!--"


def test_the_report(tsignal, here, page):
    (here / "in").write_text(fasta([*KNOWN.items(), (f"{HOSTILE} <img src=x> /*DATA*/", GOOD)]))
    assert tsignal("predict", "in", "--report", "r.html").code == 0
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((here / "r.html").as_uri())
    ids = page.locator("tr.protein td:nth-child(2)")
    expect(ids).to_have_text([*KNOWN, HOSTILE])
    expect(page.locator("#total")).to_have_text("8 proteins")
    assert page.locator("#lengths rect").count() == 5 and page.locator("#logo text").count() > 20

    page.get_by_role("button", name="Length").click()
    expect(ids.first).to_have_text("P36647")
    page.get_by_role("button", name="Length").click()
    expect(ids.first).to_have_text("P33225")
    page.get_by_label("Type", exact=True).select_option("LIPO")
    expect(ids).to_have_text(["P69776"])
    page.get_by_label("Type", exact=True).select_option("")
    page.get_by_label("Search").fill("<SCRIPT>")
    ids.click()
    expect(page.locator("#picture")).to_contain_text(GOOD[:10])
    expect(page.locator("#picture")).to_contain_text(HOSTILE)
    expect(page.locator("#picture .site").first).to_be_visible()
    assert (page.title(), requests, errors) == ("Signal peptides: tsignal report", [page.url], [])


def test_past_fifty_thousand_it_says_what_is_left_out(tsignal, here, page):
    (here / "in").write_text(fasta([*enumerate([TRXA[:70]] * 50_010), ("late", GOOD)]))
    assert tsignal("predict", "in", "-o", "table", "--report", "r.html").code == 0
    page.goto((here / "r.html").as_uri())
    expect(page.locator("#left-out")).to_contain_text(
        "the last 11 with no peptide and the last 0 with one"
    )
    expect(page.locator("#total")).to_have_text("50,011 proteins")
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#page")).to_have_text("51\N{EN DASH}100 of 50,000")
    page.get_by_label("Search").fill("late")
    expect(page.locator("tr.protein")).to_have_count(1)
