"""One client key can neither restore nor confirm what another has sent."""

PASSWORD = "Winter@9xK2pq"


async def is_masked(guard, conversation):
    masked = await guard.mask(
        {"input": [f"Is it {PASSWORD} in {conversation}?"]}, "p", conversation=conversation
    )
    return PASSWORD.encode() not in masked.body


async def test_a_password_is_remembered_for_its_own_key_the_owner_and_logs(open_guard):
    guard = await open_guard()
    await guard.mask({"input": [f"DB_PASSWORD={PASSWORD}"]}, "p", conversation="ana/1")
    for _ in range(2):
        assert await is_masked(guard, "ana/2") and await is_masked(guard, "None/1")
        assert PASSWORD not in guard.scrub(f"It said {PASSWORD}")
        assert not await is_masked(guard, "bo/1")
        guard = await open_guard()
    await guard.mask({"input": [f"DB_PASSWORD={PASSWORD}"]}, "p", conversation="bo/1")
    assert await is_masked(guard, "bo/2") and await is_masked(guard, "ana/3")


async def test_anothers_placeholder_restores_nothing(guard):
    [placeholder] = (
        await guard.mask({"input": [f"DB_PASSWORD={PASSWORD}"]}, "p", conversation="ana/1")
    ).issued
    assert not (await guard.mask({"input": [f"DB_PASSWORD={placeholder}"]}, "p", conversation="bo/1")).issued


async def test_a_value_that_went_out_bare_goes_to_nobody_else_once_it_is_known(guard):
    history = [f"It printed {PASSWORD}", "Go on."]

    async def is_sent(provider, conversation):
        masked = await guard.mask({"input": history}, provider, conversation=conversation)
        return PASSWORD.encode() in masked.body

    assert await is_sent("p", "ana/1")
    await guard.mask({"input": [f"DB_PASSWORD={PASSWORD}"]}, "p", conversation="ana/1")
    assert not await is_sent("another", "ana/1") and not await is_sent("p", "ana/2")
