"""The Python client for agents. It needs no Django. Users import it as `sessionsite.client`."""
