import pytest
from django.db import connection
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from inbox.events import EntrySeen, SessionDeleted, SessionSeen
from inbox.models import Message
from inbox.queries import fulltext, search
from inbox.queries.fulltext import sqlite
from inbox.talk import framing

pytest_plugins = ["tests.world"]

SYNTAX = st.lists(st.sampled_from([*"\"'*:^()-+&|!\\% ", "AND", "OR", "NOT", "NEAR", "title", "cart"])).map("".join)


def found(typed, **filters):
    return [hit.session.id for hit in search.find(typed, **filters)[0]]


def test_whatever_is_typed_is_a_valid_search(world):
    world.start("cart")
    client = world.browser()

    @settings(suppress_health_check=[HealthCheck.too_slow])
    # No keyboard types NUL, and every page refuses it.
    @given(st.text().filter(lambda text: "\0" not in text) | SYNTAX)
    @example("cart " * 2000)
    def answers(typed):
        assert client.get("/search/", {"q": typed}).status_code == 200

    answers()


@pytest.mark.parametrize(
    ("typed", "matches"),
    [
        ("TOTAL cart", True),
        ("cart tot", True),
        ("src/cart.py", True),
        ('"the total"', True),
        ('"total the"', False),
        ("cart OR basket", False),
        ("output", False),
    ],
)
def test_every_word_must_be_there_and_quotes_keep_their_order(world, typed, matches):
    world.start("a")
    world.tell(EntrySeen(session="a", key="1", kind="text", text="Fixed the total in src/cart.py"))
    world.call("a", "2", status="completed", text="output")
    assert found(typed) == ["a"] * matches


@pytest.mark.parametrize(
    ("text", "typed"), [("修复结账", "修复"), ("हिन्दी में", "हिन्दी"), ("a résumé", "re\u0301sume\u0301"), ("ที่นี่ ok", "ที่นี่")]
)
def test_other_scripts_are_found(world, text, typed):
    world.start("a", title=text)
    assert found(typed) == ["a"]


@pytest.mark.parametrize("typed", ["viet", "TIENG", "việ", "creme", "café", "ecole", "naïve"])
def test_accents_on_latin_letters_are_ignored(world, typed):
    world.start("a", title="Tiếng Việt, crème, cafe, École, nai\u0308ve")
    assert found(typed) == ["a"]


@pytest.mark.parametrize(("text", "typed"), [("мой", "мои"), ("ガス", "カス")])
def test_marks_that_make_another_letter_are_kept(world, text, typed):
    world.start("a", title=text)
    assert (found(text), found(typed)) == (["a"], [])


@pytest.mark.postgres
def test_an_index_of_an_earlier_release_is_replaced_on_postgresql(world):
    with connection.cursor() as cursor:
        current = connection.introspection.get_constraints(cursor, "inbox_entry")
        cursor.execute("CREATE INDEX entry_body ON inbox_entry USING gin (to_tsvector('simple', text))")
        fulltext.install("default")
        assert connection.introspection.get_constraints(cursor, "inbox_entry") == current


@pytest.mark.parametrize(
    ("text", "typed", "marked"),
    [
        ("请修复结账页面的错误", "结账", "结账"),
        ("请修复结账页面的错误", "错", "错"),
        ("请修复结账页面的错误", "账结", None),
        ("请修复cart页面", "CART", "cart"),
        ("请修复cart页面", "复cart页", "复cart页"),
        ("カートの合計を直してください", "合計を", "合計を"),
        ("ช่วยแก้ตะกร้าสินค้าด้วย", "ตะกร้า", "ตะกร้า"),
        ("กินข้าวแล้ว", "ข่าว", None),
        ("修复 bug", "修复bug", "修复 bug"),
        ("서버를 재시작하고 오류가 났다", "오류 서버", "서버"),
    ],
)
def test_text_without_spaces_is_found_and_marked_anywhere(world, text, typed, marked):
    world.start("a", title=text)
    assert found(typed) == ["a"] * bool(marked)
    assert (f"<mark>{marked}</mark>" in world.browser().get("/search/", {"q": typed}).text) == bool(marked)
    world.tell(SessionSeen(session="a", title="Renamed"))
    assert found(typed) == []


def test_an_agents_message_is_found_by_its_own_words_and_shown_without_our_frame(world):
    world.start("a")
    sent = Message.objects.create(session_id="a", kind="ask", sender_id="b", text="Which currency?", state="delivered")
    world.tell(EntrySeen(session="a", key=sent.id, kind="prompt", text=framing.body(sent)))
    assert [hit.text for hit in search.find("currency")[0]] == ["Which currency?"]
    assert "approval" in framing.body(sent)
    assert found("approval") == []


@pytest.mark.parametrize("count", [1, sqlite.MOST_COMPLETIONS, sqlite.MOST_COMPLETIONS + 5])
@pytest.mark.parametrize(
    ("start", "typed"),
    [
        ("cart", "src/CAR"),
        ("école", "src/écol"),
        ("cart", "src cart"),
        ("checkout", "src/CHECKO"),
        ("checkout", "src checkout"),
        ("écolier", "écolie"),
    ],
)
def test_an_unfinished_word_finds_every_word_that_begins_so(world, count, start, typed):
    texts = [f"src/{start}{number or ''}" for number in range(count)]
    world.start("a")
    world.tell(*(EntrySeen(session="a", key=text, kind="text", text=text) for text in ["src/ca", *texts, "src/cas"]))
    assert [hit.text for hit in search.find(typed)[0]] == texts[::-1]


@pytest.mark.parametrize("tries", [1, 3, 100])
@pytest.mark.parametrize("per_session", [1, 10, 10**6])
def test_a_narrow_filter_pages_through_every_hit_newest_first(world, monkeypatch, tries, per_session):
    monkeypatch.setattr(sqlite, "TRIES_A_SESSION", per_session)
    monkeypatch.setattr(sqlite, "TRIES", tries)
    monkeypatch.setattr(search, "HITS", 2)
    world.start("a")
    world.start("b", project="/billing")
    own = [0, 1, 17, 30, 36, 37, 38]
    for n in range(40):
        world.tell(EntrySeen(session="b" if n in own else "a", key=str(n), kind="text", text=f"cart {n}"))
    pages = [search.find("cart", "/billing", page=page) for page in range(1, 5)]
    assert [hit.text for hits, _ in pages for hit in hits] == [f"cart {n}" for n in reversed(own)]
    assert [more for _, more in pages] == [True, True, True, False]
    assert found("cart", project="/other") == []


def test_filters_narrow_by_project_server_and_state(world):
    other = world.add_server()
    world.start("a", title="Cart")
    world.start("b", title="Cart", project="/billing")
    world.ask("b", "per_1")
    world.tell(SessionSeen(session="c", title="Cart", project="/shop", archived=True), server=other)
    for typed in ("cart", ""):
        assert sorted(found(typed)) == ["a", "b", "c"]
        assert found(typed, project="/billing") == found(typed, state="waiting") == ["b"]
        assert found(typed, server=other.id) == found(typed, state="archived") == ["c"]
        assert found(typed, project="/shop", state="working") == ["a"]


def test_an_old_title_and_a_deleted_tree_are_not_found(world):
    world.start("a", title="Apples")
    world.start("child", "a")
    world.call("child", "1", input={"command": "make cider"})
    world.tell(SessionSeen(session="a", title="Pears"))
    assert (found("apples"), found("pears"), found("cider")) == ([], ["a"], ["child"])
    world.tell(SessionDeleted(session="a"))
    assert found("pears") == found("cider") == found("") == []
