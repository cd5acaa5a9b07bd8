from inbox.items import Permission

__all__ = ["Permission"]
