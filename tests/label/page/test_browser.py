import json


def opened(browser, url):
    """A page in a browser profile of its own, which is one person."""
    page = browser.new_context().new_page()
    page.set_default_timeout(120_000)
    page.trouble = []
    page.on("pageerror", lambda error: page.trouble.append(error))
    page.on("request", lambda request: request.url.startswith(url) or page.trouble.append(request.url))
    page.goto(url)
    return idle(page)


def idle(page):
    page.wait_for_selector("body[aria-busy=false]")
    return page


def press(page, key):
    page.keyboard.press(key)
    idle(page)


def pair(page):
    return tuple(page.locator("thead span").all_text_contents())


def test_keys_undo_a_reload_and_a_killed_server_lose_no_answer(er, shops, tmp_path, browser, serve, on_disk):
    er("link", shops.left, shops.right, "-o", tmp_path)
    server = serve("label", tmp_path)
    page, given = opened(browser, server.url), []
    for key in "ynunnynynnyy":
        given.append((*pair(page), {"y": "1", "n": "0", "u": None}[key]))
        press(page, key)
    page.get_by_text("answers changed").wait_for()

    page.reload()
    press(idle(page), "z")
    assert pair(page) == given.pop()[:2]
    given.append((*pair(page), "0"))
    press(page, "n")

    press(page, "e")
    assert page.locator("#earlier li").count() == 12
    press(page, "ArrowDown")
    given.append((*pair(page), None))
    press(page, "u")
    press(page, "e")

    server.process.kill()
    server.process.wait()
    waiting = pair(page)
    press(page, "y")
    assert "did not go through" in page.inner_text("#error")
    assert pair(page) == waiting
    assert on_disk(tmp_path).select("left_id", "right_id", "label").rows() == given
    assert page.trouble == []


def test_two_people_see_text_as_text_and_the_last_to_finish_updates_the_results(er, tmp_path, browser, serve, on_disk):
    markup = "<img src=x onerror=alert(1)><b>"
    rows = [f"<i>{n},{markup} 王小明 Müller {n},طريق الملك {n}" for n in range(6)]
    (tmp_path / "t.csv").write_text("\n".join(["id,<u>name,street", *rows]), encoding="utf-8")
    er("dedupe", tmp_path / "t.csv", "-o", project := tmp_path / "p")
    server = serve("label", project)
    one, other = opened(browser, server.url), opened(browser, server.url)
    assert markup in one.inner_text("#card")
    assert one.locator("main img, main b, main i, main u").count() == 0
    assert set(one.locator("mark").all_text_contents()) == {id[-1] for id in pair(one)}
    one.set_viewport_size({"width": 340, "height": 640})
    assert one.locator("main").evaluate("main => main.scrollWidth <= 340")

    asked = [pair(one), pair(other)]
    press(one, "n")
    press(other, "n")
    press(other, "n")
    press(other, "z")
    assert on_disk(project).select("left_id", "right_id").rows() == asked
    assert asked[0] != asked[1]

    one.click("#finish")
    assert "Someone else" in idle(one).inner_text("#note")
    other.click("#finish")
    assert server.process.wait() == 0
    assert json.loads((project / "results/metrics.json").read_text())["labels"] == 2
    assert one.trouble == other.trouble == []
