def pairs(**credentials):
    return [{"name": name, "value": value} for name, value in credentials.items()]


def add_provider(client, slug, *, shared=False, **credentials):
    """The id of a new provider row that `client` owns, or with `shared` that everyone may use."""
    row = {"name": f"My {slug}", "provider": slug, "credentials": pairs(**credentials)}
    return client.post("/providers", {"provider": row | ({"user_id": 0} if shared else {})})["provider_id"]
