"""When a server or a worker clusters, describes and prunes, as the environment says."""

from pydantic import Field, PositiveFloat, PositiveInt, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from shimai.commands import seconds_in

# The articles that a clustering moves reach the search server in one burst, and new ones wait behind it.
LIVE_CLUSTER_EVERY = 100


class Schedule(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SHIMAI_", env_ignore_empty=True)

    cluster_every: PositiveInt = Field(
        LIVE_CLUSTER_EVERY, description="A server or worker clusters after this many new articles."
    )
    cluster_seconds: PositiveFloat = Field(
        15, description="A server or worker also clusters after this long."
    )
    describe_seconds: PositiveFloat = Field(
        3, description="How often changed events get new titles and queries."
    )
    retention: str = Field("", description="An age such as `90d`, to prune to every hour.")

    @field_validator("retention")
    @classmethod
    def _is_an_age(cls, age: str) -> str:
        return age if not age or seconds_in(age) else ""
