import psutil
from playwright.sync_api import expect


def test_it_plays_steps_and_resets(open_page):
    page = open_page()
    page.wait_for_function("document.querySelector('.field canvas').dataset.frame > 100")
    expect(page.locator(".situation")).to_contain_text("collecting")
    page.get_by_role("button", name="Reset").click()
    page.get_by_role("button", name="Step", exact=True).click()
    expect(page.locator(".field canvas")).to_have_attribute("data-frame", "1")


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server[1].pid).net_connections()
    assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}
