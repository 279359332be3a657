"""One call through each provider's own SDK. `sdks.py` runs this in the SDKs' environment.

It prints what each SDK read: the text and the input and output tokens, or the picture.
"""

import base64
import json
import sys

import anthropic
import openai
import openrouter
from google import genai
from pydantic import BaseModel

URL, KEY, SYSTEM, PROMPT, PICTURE = sys.argv[1:]
DATA_URL = f"data:image/png;base64,{PICTURE}"
SYSTEM_MESSAGE = {"role": "system", "content": SYSTEM}

# Strict validation checks the stand-in's every event against the SDK's types.
OPENAI = openai.OpenAI(base_url=f"{URL}/v1", api_key=KEY, _strict_response_validation=True)


class answer(BaseModel):  # the SDKs name the schema after it
    adequate: bool


def chat():
    parts = [
        {"type": "text", "text": PROMPT},
        {"type": "image_url", "image_url": {"url": DATA_URL}},
    ]
    with OPENAI.chat.completions.stream(
        model="m",
        messages=[SYSTEM_MESSAGE, {"role": "user", "content": parts}],
        max_tokens=999,
        reasoning_effort="low",
        response_format=answer,
        stream_options={"include_usage": True},
    ) as stream:
        reply = stream.get_final_completion()
    usage = reply.usage
    return reply.choices[0].message.content, usage.prompt_tokens, usage.completion_tokens


def responses():
    image = {"type": "input_image", "image_url": DATA_URL, "detail": "auto"}
    with OPENAI.responses.stream(
        model="only-responses",
        instructions=SYSTEM,
        input=[{"role": "user", "content": [{"type": "input_text", "text": PROMPT}, image]}],
        max_output_tokens=999,
        reasoning={"effort": "low"},
        text_format=answer,
        store=False,
    ) as stream:
        reply = stream.get_final_response()
    return reply.output_text, reply.usage.input_tokens, reply.usage.output_tokens


def messages():
    client = anthropic.Anthropic(base_url=URL, api_key=KEY, _strict_response_validation=True)
    source = {"type": "base64", "media_type": "image/png", "data": PICTURE}
    parts = [{"type": "image", "source": source}, {"type": "text", "text": PROMPT}]
    with client.messages.stream(
        model="m",
        system=SYSTEM,
        messages=[{"role": "user", "content": parts}],
        max_tokens=999,
        output_config={"effort": "low"},
        output_format=answer,
    ) as stream:
        reply = stream.get_final_message()
    usage = reply.usage
    read = usage.input_tokens + usage.cache_read_input_tokens
    return reply.content[-1].text, read, usage.output_tokens


def openai_images():
    asked = {"model": "gpt-image", "prompt": PROMPT, "size": "1536x1024", "background": "opaque"}
    return OPENAI.images.generate(**asked).data[0].b64_json


def openrouter_images():
    client = openrouter.OpenRouter(server_url=f"{URL}/v1", api_key=KEY)
    return client.images.generate(model="m", prompt=PROMPT, aspect_ratio="3:2").data[0].b64_json


def gemini_images():
    address = {"base_url": URL, "api_version": "v1beta"}
    client = genai.Client(api_key=KEY, vertexai=False, http_options=address)
    config = genai.types.GenerateContentConfig(
        system_instruction=SYSTEM,
        response_modalities=["TEXT", "IMAGE"],
        image_config=genai.types.ImageConfig(aspect_ratio="3:2"),
    )
    reply = client.models.generate_content(model="m", contents=PROMPT, config=config)
    return base64.b64encode(reply.parts[-1].inline_data.data).decode()


CALLS = (chat, responses, messages, openai_images, openrouter_images, gemini_images)
print(json.dumps({call.__name__: call() for call in CALLS}))
