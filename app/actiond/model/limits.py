"""The limits. Each field is also the command-line option of the same name."""

from dataclasses import dataclass

MIB = 1024 * 1024


@dataclass(frozen=True)
class Limits:
    max_action_size: int = MIB
    max_result_size: int = MIB
    max_depth: int = 64
    max_batch: int = 1_000
    max_batch_size: int = 16 * MIB
    max_values: int = 5_000_000
    max_body_memory: int = 48 * MIB
    body_timeout: int = 30
    max_upload: int = 2048 * MIB
    max_progress_events: int = 10_000
    max_output_size: int = 16 * MIB
    max_waiting: int = 5_000_000
    max_children: int = 100_000
    max_streams: int = 10_000
    max_wait: int = 300
    min_free: int = 128 * MIB
    allow_host: tuple[str, ...] = ()  # `hosts.host_pattern` normalises these.

    @property
    def max_frame_size(self) -> int:
        """The largest frame that a broker takes. Escaping JSON as ASCII can triple its size."""
        return max(
            64 * MIB, 4 * max(self.max_batch_size, self.max_action_size, self.max_result_size)
        )

    def describe(self, name: str) -> str:
        """Return a limit as an error names it, such as `1048576 (--max-action-size)`."""
        return f"{getattr(self, name)} (--{name.replace('_', '-')})"
