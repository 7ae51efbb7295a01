"""Agents that use the public interface of a memory."""
