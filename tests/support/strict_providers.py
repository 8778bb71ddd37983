"""Stand-ins that refuse a request where the real provider does, in much the same words."""

import json

from support.model_server import ChatProvider, Http, bad_request


def assistant_turns(request):
    return [message for message in request["messages"] if message["role"] == "assistant"]


def tokens_in(value, bytes_per_token=3.3):
    return int(len(json.dumps(value, ensure_ascii=False).encode()) / bytes_per_token)


class Gemini(ChatProvider):
    """Signs the first call of each turn, and wants the signature back."""

    def refusal(self, path, request):
        for turn in assistant_turns(request):
            if turn["tool_calls"][0].get("extra_content") != {"google": {"thought_signature": "s"}}:
                error = {"message": "Function call is missing a thought_signature"}
                return Http(400, json.dumps([{"error": error}]))
        return super().refusal(path, request)

    def reply(self, choice, request):
        choice["message"]["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": "s"}}
        return super().reply(choice, request)


class DeepSeek(ChatProvider):
    """Wants each turn's reasoning back, even when it was empty."""

    def refusal(self, path, request):
        if any("reasoning_content" not in turn for turn in assistant_turns(request)):
            return bad_request("Missing `reasoning_content` field in the assistant message")
        return super().refusal(path, request)

    def reply(self, choice, request):
        choice["message"]["reasoning_content"] = "" if assistant_turns(request) else "Let me look."
        return super().reply(choice, request)


class Gateway(ChatProvider):
    """Sends fields as null, and refuses them as input."""

    def refusal(self, path, request):
        if any("refusal" in turn for turn in assistant_turns(request)):
            return bad_request("Extra inputs are not permitted, field: 'refusal'", 422)
        return super().refusal(path, request)

    def reply(self, choice, request):
        choice["message"]["refusal"] = None
        return super().reply(choice, request)


class Ollama(ChatProvider):
    """Drops the oldest messages after the system's until the rest fit, and says nothing."""

    def __init__(self, bytes_per_token=3.3):
        self.bytes_per_token = bytes_per_token
        self.has_dropped_messages = False

    def reply(self, choice, request):
        tokens = tokens_in([request["messages"], request["tools"]], self.bytes_per_token)
        self.has_dropped_messages |= tokens > 4096
        return super().reply(choice, request) | {"usage": {"prompt_tokens": min(tokens, 4096)}}


class SmallContext(ChatProvider):
    """Refuses a request that is over its context, with a message that may state the size."""

    def __init__(self, size, message):
        self.size, self.message = size, message

    def refusal(self, path, request):
        if tokens_in(request) > self.size:
            return bad_request(self.message.format(size=self.size))
        return super().refusal(path, request)


class OpenAi:
    """Takes tools only through the Responses API, and keeps nothing between requests."""

    def __init__(self, reasons=True):
        self.reasons = reasons

    def refusal(self, path, request):
        if path != "/v1/responses":
            return bad_request(
                "Function tools with reasoning_effort are not supported in /v1/chat/completions. "
                "Please use /v1/responses instead."
            )
        for name in {"messages", "reasoning_effort"} & set(request):
            return bad_request(f"Unsupported parameter: '{name}'.")
        if "include" in request and not self.reasons:
            return bad_request("Encrypted content is not supported with this model.")
        if any("name" not in tool for tool in request["tools"]):
            return bad_request("Missing required parameter: 'tools[0].name'.")
        return self._refusal_of_input(request["input"])

    def _refusal_of_input(self, items):
        answered = {item["call_id"] for item in items if item.get("type") == "function_call_output"}
        previous = None
        for item in items:
            kind = item.get("type")
            if kind == "reasoning" and not item.get("encrypted_content"):
                return bad_request("Items are not persisted when `store` is set to false.", 404)
            if "status" in item and item["status"] is None:
                return bad_request("Unknown parameter: 'input[1].status'.")
            if kind == "function_call" and item["call_id"] not in answered:
                return bad_request("No tool output found for function call.")
            if kind == "function_call" and self.reasons and previous not in ("reasoning", kind):
                return bad_request("A function_call came without its required 'reasoning' item.")
            previous = kind
        return None

    def reply(self, choice, request):
        message, output = choice["message"], []
        if self.reasons:
            secret = "sealed" if "reasoning.encrypted_content" in request["include"] else None
            output.append(
                {"type": "reasoning", "id": "rs", "encrypted_content": secret, "status": None}
            )
        if message["content"]:
            content = [{"type": "output_text", "text": message["content"]}]
            output.append({"type": "message", "role": "assistant", "content": content})
        for call in message.get("tool_calls", ()):
            output.append(
                {"type": "function_call", "id": "fc", "call_id": call["id"], **call["function"]}
            )
        status = "incomplete" if choice.get("finish_reason") == "length" else "completed"
        return {"status": status, "error": None, "output": output}
