from actiond import action


@action(target="PUT /shelves/{shelf}")
def shelve(shelf: str, title: str):
    return f"{title} is on {shelf}"
