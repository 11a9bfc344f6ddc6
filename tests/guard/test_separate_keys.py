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
