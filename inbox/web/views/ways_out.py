"""A tree's export, as a download."""

from collections.abc import AsyncIterator

from asgiref.sync import sync_to_async
from django.http import StreamingHttpResponse
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from inbox.export import tree_as_markdown
from inbox.queries import trees
from inbox.web.guard import Request


class PieceByPiece(StreamingHttpResponse):
    """Under ASGI, Django would read a plain iterator to its end before it sent anything."""

    async def __aiter__(self) -> AsyncIterator[bytes]:
        pieces = iter(self)
        next_piece = sync_to_async(lambda: next(pieces, None))
        while (piece := await next_piece()) is not None:
            yield piece


@require_safe
def export(request: Request, id: str) -> StreamingHttpResponse:
    root = trees.session(trees.session(id).root_id)
    name = slugify(root.title)[:60] or "tree"
    headers = {"Content-Disposition": f'attachment; filename="{name}.md"'}
    return PieceByPiece(tree_as_markdown(root), content_type="text/markdown; charset=utf-8", headers=headers)
