"""The real stack on loopback, without Docker or root: MySQL, Redis, Kafka, ZooKeeper and the services."""

from localstack.commands import StackError
from localstack.deployment import SERVICES, Deployment
from localstack.ports import free_port
from localstack.stack import Stack
from localstack.tools import tool

__all__ = ["SERVICES", "Deployment", "Stack", "StackError", "free_port", "tool"]
