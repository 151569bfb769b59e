"""The pages and the API. `app.py` lists every route, with who may use it."""
